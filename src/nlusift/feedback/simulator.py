"""Simulated traffic: requests drawn from a labelled corpus, a real model's answers, and users who react to them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

from nlusift.data.utterance import Utterance
from nlusift.feedback.rephrases import Rephraser, mishear
from nlusift.feedback.settings import UserRates
from nlusift.metrics.counts import COUNT_COLUMNS, count
from nlusift.models.protocol import Model

TRIES = 3
REQUESTS = 3
"""The most that a dialogue holds."""
DIALOGUES_PER_ROW = 3
UNHANDLED_BELOW = 0.2
"""Below this confidence the assistant says that it cannot help."""
START = datetime(2024, 1, 1, tzinfo=UTC)

_SLOTS = pl.List(pl.Struct({"type": pl.String, "start": pl.Int64, "end": pl.Int64}))


class Traffic(NamedTuple):
    logs: pl.DataFrame
    """What an assistant would have logged."""
    truth: pl.DataFrame
    """For each turn of the logs, what no assistant knows."""


class _Request(NamedTuple):
    dialogue: int
    position: int
    source: int


@dataclass(frozen=True)
class _Try:
    request: _Request
    attempt: int
    heard: Utterance
    value_lost: bool
    asr_confidence: float
    rng: random.Random


def simulate(
    model: Model, rows: Sequence[Utterance], rates: UserRates, *, seed: int, arm: str, dialogues: int | None = None
) -> Traffic:
    """Play the dialogues. What users ask and every throw of their dice depend on the seed and arm, not on the model."""
    rephraser = Rephraser(rows)
    requests = list(_requests(rows, dialogues or DIALOGUES_PER_ROW * len(rows), rates, random.Random(f"{seed} {arm}")))
    answers: dict[str, Utterance] = {}
    logs, truth = [], []
    for attempt in range(TRIES):
        tries = [_speak(request, attempt, rows, rephraser, rates, f"{seed} {arm}") for request in requests]
        texts = sorted({turn.heard.text for turn in tries} - answers.keys())
        answers |= zip(texts, model.predict(texts) if texts else [], strict=True)
        # A model that never marks a slot is a classifier, and is judged on its classes.
        tags_slots = any(answer.slots for answer in answers.values())
        requests = []
        for turn in tries:
            answer = answers[turn.heard.text]
            gold = turn.heard if tags_slots else replace(turn.heard, slots=())
            right = dict(zip(COUNT_COLUMNS, map(bool, count(gold, answer)), strict=True))
            unhandled = answer.extra["confidence"] < UNHANDLED_BELOW
            served = right["sentence_right"] and not turn.value_lost and not unhandled
            overlooks, interrupts, retries = (turn.rng.random() for _ in range(3))
            noticed = unhandled or (not served and overlooks >= rates.overlook)
            interrupted = interrupts < (rates.interrupt if noticed else rates.false_alarm)
            if noticed and retries < rates.rephrase:
                requests.append(turn.request)
            logs.append(_logged(turn, answer, arm) | {"interrupted": interrupted, "unhandled": unhandled})
            truth.append(_known(turn, logs[-1]) | {"served": served, "noticed": noticed})
    return Traffic(*(pl.DataFrame(t, schema_overrides=_TYPES).sort("time", "dialogue_id") for t in (logs, truth)))


_TYPES: dict[str, Any] = {"slots": _SLOTS, "domain": pl.String}


def _requests(rows: Sequence[Utterance], dialogues: int, rates: UserRates, rng: random.Random) -> Iterator[_Request]:
    """A few rows are asked for often and most seldom. Which ones depends on their text, so all arms agree on it."""
    popularity = [min(random.Random(row.text).paretovariate(1.5), 50) for row in rows]
    sources = iter(rng.choices(range(len(rows)), popularity, k=dialogues * REQUESTS))
    for dialogue in range(dialogues):
        for position in range(REQUESTS):
            yield _Request(dialogue, position, next(sources))
            if rng.random() >= rates.follow_up:
                break


def _speak(
    request: _Request, attempt: int, rows: Sequence[Utterance], rephraser: Rephraser, rates: UserRates, seed: str
) -> _Try:
    rng = random.Random(f"{seed} {request} {attempt}")
    said = rephraser.rephrase(rows[request.source], rng) if attempt else rows[request.source]
    misheard = rng.random() < rates.misheard
    heard, value_lost = mishear(said, rng) if misheard else (said, False)
    confidence = rng.betavariate(5, 4) if misheard else rng.betavariate(14, 2)
    return _Try(request, attempt, heard, value_lost, round(confidence, 3), rng)


def _logged(turn: _Try, answer: Utterance, arm: str) -> dict[str, Any]:
    dialogue, position, _ = turn.request
    return {
        "dialogue_id": f"{arm}-{dialogue}",
        "time": START + timedelta(seconds=7 * dialogue + 10 * (TRIES * position + turn.attempt)),
        "arm": arm,
        "text": turn.heard.text,
        "asr_confidence": turn.asr_confidence,
        **_labels(answer),
    }


def _known(turn: _Try, logged: dict[str, Any]) -> dict[str, Any]:
    place = {name: logged[name] for name in ("dialogue_id", "time", "text")}
    return {**place, **_labels(turn.heard), "source": turn.request.source, "attempt": turn.attempt}


def _labels(row: Utterance) -> dict[str, Any]:
    slots = [{"type": slot.type, "start": slot.start, "end": slot.end} for slot in row.slots]
    return {"domain": row.domain, "intent": row.intent, "slots": slots}
