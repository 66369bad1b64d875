"""The one reader of any system's predictions: Rasa's parse output and tracker events, flat columns, or a run's file."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.formats.annotations import read_slots
from nlusift.data.formats.columns import candidates
from nlusift.data.formats.marks import RAW_INTENT, is_placeholder
from nlusift.data.formats.rasa_tracker import RESPONSE_KEYS, response_keys
from nlusift.data.formats.records import cell_text, label_of
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.metrics.predictions import PREDICTED_FIELD, answers_in

RANKING = "ranking"
"""The field of a prediction that holds each logged intent's confidence, likeliest first."""

_FALLBACK = "nlu_fallback"
_USUAL = Columns()
_GUESS = r"(pred(icted|iction)?|guess(ed)?)"
_PREDICTION = re.compile(
    rf"(?i)(y_)?{_GUESS}([_ .]?(intent|label|class))?|(intent|label)[_ .]{_GUESS}"
    r"|(top|nlu|detected)[_ ]?intent|intent\.name"
)
_CONFIDENCE = re.compile(rf"(?i)((intent|nlu|top|{_GUESS})[_ .]?)?(conf(idence)?([_ ]?score)?|score|prob(a|ability)?)")


@dataclass(frozen=True)
class Logged:
    predicted: list[Utterance]
    """A row for each row of the files. Its `extra` holds what was logged of `confidence`, `scope_score`,
    `out_of_scope` and `ranking`. Where the system fell back, `intent` is None and `out_of_scope` is true."""
    gold: list[Utterance] | None
    """The labels beside the predictions, if every row has one."""


def read_logged(files: Files, columns: Columns = _USUAL, gold_columns: Columns = _USUAL) -> Logged:
    """Read files that are known to hold predictions. Gold labels beside them are never taken for predictions."""
    parts = [_read(path, columns, gold_columns) for path in expand(files)]
    gold = [row for part in parts for row in part.gold or ()]
    predicted = [row for part in parts for row in part.predicted]
    return Logged(predicted, gold if gold and len(gold) == len(predicted) else None)


def likeliest(guess: Utterance) -> str | None:
    """The predicted intent, or after a fallback the one that the system would have given."""
    return guess.intent or next(iter(guess.extra.get(RANKING, ())), None)


def is_guess(row: Utterance) -> bool:
    """Whether the row's intent is a model's: it comes with a confidence, and with no other prediction."""
    confident = any(_CONFIDENCE.fullmatch(field) and field.lower() != "score" for field in row.extra)
    return row.intent is not None and confident and not any(map(_PREDICTION.fullmatch, row.extra))


def _read(path: Path, columns: Columns, gold_columns: Columns) -> Logged:
    try:
        rows = read_utterances(path, columns, labelled=False)
    except UserError as error:
        raise UserError(re.sub(r"\bcolumns\.(?=\w+=)", "prediction_columns.", str(error))) from None
    fields = list(dict.fromkeys(field for row in rows for field in row.extra))
    gold = rows if all(row.intent_marked for row in rows) else None
    if columns.intent is None and rows and all(_is_answer(row.extra.get(PREDICTED_FIELD)) for row in rows):
        return Logged(answers_in(rows, str(path)), gold)
    column = None if columns.intent is not None else _prediction_column(fields, path)
    confidence = min(filter(_CONFIDENCE.fullmatch, fields), key=lambda name: "conf" not in name.lower(), default=None)
    # Where gold intents are in the file too, a domain or slots that nobody named are gold as well.
    beside_gold = candidates("intent", fields, gold_columns) if columns.intent else column and any(map(_labelled, rows))
    predicted = []
    for number, row in enumerate(rows, 1):
        if beside_gold:
            row = replace(row, domain=row.domain if columns.domain else None, slots=row.slots if columns.slots else ())
        try:
            said = row.extra.get(column) if column else row.intent or row.extra.get(RAW_INTENT)
            predicted.append(_guess(row, said, row.extra.get(confidence or "")))
        except ValueError as error:
            raise UserError(f"{path}, row {number}: {error}") from None
    if rows and not any(row.intent or row.extra.get("out_of_scope") for row in predicted):
        raise UserError(f"{path}: no row has an intent. Name its column with prediction_columns.intent=NAME.")
    if columns.intent and beside_gold:
        rows = read_utterances(path, gold_columns, labelled=False)
        gold = rows if all(row.intent_marked for row in rows) else None
    return Logged(_as_fractions(predicted), gold if beside_gold else None)


def _labelled(row: Utterance) -> bool:
    return row.intent is not None


def _is_answer(value: Any) -> bool:
    return isinstance(value, dict) and "name" not in value


def _prediction_column(fields: Sequence[str], path: Path) -> str | None:
    found = list(filter(_PREDICTION.fullmatch, fields))
    if len(found) > 1:
        raise UserError(f"{path}: say which column holds the predictions, as in prediction_columns.intent={found[0]}.")
    return found[0] if found else None


def _guess(row: Utterance, said: Any, confidence: Any) -> Utterance:
    if isinstance(said, dict):
        said, confidence = said.get("name"), said.get("confidence")
    keys = row.extra.get(RESPONSE_KEYS)
    full = keys if isinstance(keys, dict) else response_keys(row.extra.get("response_selector"))
    name = label_of(cell_text(said) or "")
    name = full.get(name or "", name)
    ranking = {full.get(intent, intent): value for intent, value in _ranking(row.extra.get("intent_ranking")).items()}
    extra: dict[str, Any] = {RANKING: ranking} if ranking else {}
    if fell_back := (name or "").lower() == _FALLBACK:
        confidence = next(iter(ranking.values()), None)  # the one logged with a fallback is the threshold
    for field, value in {"confidence": confidence, "scope_score": row.extra.get("scope_score")}.items():
        if (number := _number(value)) is not None:
            extra[field] = number
    if fell_back or "out_of_scope" in row.extra:
        extra["out_of_scope"] = fell_back or str(row.extra["out_of_scope"]).lower() in ("true", "1")
    # Several extractors may report one entity.
    found = row.slots or read_slots(row.extra.get("raw_slots"), row.text)
    slots = tuple({(slot.type, slot.start, slot.end): slot for slot in found}.values())
    return Utterance(row.text, None if is_placeholder(name) else name, row.domain, slots, extra)


def _ranking(logged: Any) -> dict[str, float]:
    entries = [entry for entry in logged if isinstance(entry, Mapping)] if isinstance(logged, list) else []
    pairs = [(str(entry.get("name")), _number(entry.get("confidence"))) for entry in entries if entry.get("name")]
    known = [(name, value) for name, value in pairs if value is not None and name != _FALLBACK]
    return dict(sorted(known, key=lambda pair: -pair[1]))


def _number(value: Any) -> float | None:
    """A spreadsheet may show a confidence as `0,87` or `87%`."""
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _as_fractions(rows: list[Utterance]) -> list[Utterance]:
    """Some platforms log confidences from 0 to 100."""
    if not 1.5 < max((row.extra.get("confidence", 0) for row in rows), default=0) <= 100:
        return rows
    return [
        replace(row, extra={**row.extra, "confidence": row.extra["confidence"] / 100})
        if "confidence" in row.extra
        else row
        for row in rows
    ]
