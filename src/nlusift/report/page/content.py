"""What the page shows, as JSON. Texts are cut into parts here, since JavaScript counts offsets in other units."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, Attributed, read_attributions
from nlusift.attribution.word_scores import SCORES_FILE, WordScores, read_word_scores
from nlusift.data.formats import read_csv, read_utterances
from nlusift.data.utterance import Utterance
from nlusift.data.words import fold, token_spans
from nlusift.metrics.comparable import comparable
from nlusift.metrics.counts import COUNT_COLUMNS, count
from nlusift.metrics.predictions import prediction_files, read_beside_gold
from nlusift.runs.record import PICKS_FILE, VOCABULARY_FILE, Record
from nlusift.selection.picks import written_reasons

Rows = list[dict[str, Any]]

_EXPLAINED = "explained rows"


def content(folder: Path, record: Record | None) -> dict[str, Rows]:
    """The rows of each of the page's tabs for which the folder has a file."""
    tabs: dict[str, Rows] = {}
    confusions: Counter[tuple[str, str, str]] = Counter()
    if (path := folder / ATTRIBUTIONS_FILE).exists():
        attributed = read_attributions(path)
        tabs["heat"] = [_heat_map(row) for row in attributed]
        confusions.update((_EXPLAINED, row.true_class, row.predicted_class) for row in attributed if row.is_error)
    if (path := folder / SCORES_FILE).exists():
        tabs["words"] = _top_words(read_word_scores(path))
    if paths := prediction_files(folder).values():
        tabs["errors"] = [error for path in paths for error in _errors(path, record)]
        confusions.update((row["set"], row["true"], row["predicted"]) for row in tabs["errors"] if row["confused"])
    if "heat" in tabs or "errors" in tabs:
        tabs["confusions"] = _both_ways(confusions)
    if (path := folder / PICKS_FILE).exists():
        picks = read_utterances(path, labelled=False)
        tabs["picks"] = list(map(_pick, itertools.count(1), picks, written_reasons(picks)))
    if (path := folder / VOCABULARY_FILE).exists():
        tabs["vocabulary"] = list(map(_word, itertools.count(1), read_csv(path).iter_rows(named=True)))
    return tabs


def _both_ways(confusions: Counter[tuple[str, str, str]]) -> Rows:
    """A row for each pair of classes, named by its commoner direction. `back` counts the other."""
    pairs: dict[tuple[str, frozenset[str]], dict[str, Any]] = {}
    for (name, true, guess), rows in confusions.most_common():
        back = confusions[name, guess, true] if guess != true else 0
        pair = {"set": name, "true": true, "predicted": guess, "rows": rows + back, "back": back}
        pairs.setdefault((name, frozenset((true, guess))), pair | {"tab": "heat" if name is _EXPLAINED else "errors"})
    return sorted(pairs.values(), key=lambda pair: -pair["rows"])


def _parts(text: str, marks: Iterable[tuple[int, int, Any]]) -> list[Any]:
    """A text as plain strings and [string, value] pairs. Where marks overlap, the first holds."""
    parts: list[Any] = []
    done = 0
    for start, end, value in sorted(marks, key=lambda mark: mark[0]):
        if start >= done:
            parts += [text[done:start], [text[start:end], value]]
            done = end
    return [part for part in (*parts, text[done:]) if part]


def _heat_map(row: Attributed) -> dict[str, Any]:
    marks = ((start, end, [float(f"{value:.3g}") for value in toward]) for start, end, *toward in row.words)
    return {
        "row": row.row + 1,
        "true": row.true_class,
        "predicted": row.predicted_class,
        "parts": _parts(row.text, marks),
    }


def _top_words(scores: WordScores) -> Rows:
    by_class = defaultdict(list)
    for (word, label), score in sorted(scores.items(), key=lambda item: -item[1]):
        by_class[label].append([word, score])
    return [{"label": label, "words": words} for label, words in by_class.items()]


def _errors(path: Path, record: Record | None) -> Rows:
    gold, guesses = read_beside_gold(path)
    # A model that tags no slots is not wrong about them.
    tagged = "slot_f1" in record.metrics.get(path.stem, ()) if record else any(guess.slots for guess in guesses)
    errors = []
    for number, pair in enumerate(comparable(gold, guesses), 1):
        counts = dict(zip(COUNT_COLUMNS, count(*pair), strict=True))
        if not counts["sentence_right" if tagged else "intent_right"]:
            true, predicted = _labels(pair)
            slots = [_parts(pair[0].text, [(s.start, s.end, s.type) for s in row.slots if tagged]) for row in pair]
            errors.append(
                {"set": path.stem, "row": number, "true": true, "predicted": predicted, "parts": slots[0]}
                | {"confused": not counts["intent_right"], "confidence": pair[1].extra.get("confidence")}
                | ({"predicted_parts": slots[1]} if slots[1] != slots[0] else {})
            )
    return sorted(errors, key=lambda error: not error["confused"])


def _labels(rows: Sequence[Utterance]) -> list[str]:
    with_domain = all(row.domain for row in rows)
    return [f"{row.domain} / {row.intent or ''}" if with_domain else row.intent or "" for row in rows]


def _word(rank: int, row: dict[str, Any]) -> dict[str, Any]:
    figures = {"norm": row["norm"] and float(row["norm"]), "count": int(row["count"]), "kept": row["useful"] != "false"}
    return {"rank": rank, "word": row["word"], **figures} | ({"shared": row["shared"]} if row.get("shared") else {})


def _pick(rank: int, row: Utterance, reasons: dict[str, Any]) -> dict[str, Any]:
    earned = {word["word"]: word["score"] for word in reasons.get("words", ())}
    tokens = ((start, end, fold(row.text[start:end])) for start, end in (token_spans(row.text) if earned else ()))
    marks = [(start, end, earned[word]) for start, end, word in tokens if word in earned]
    return {"rank": rank, "label": _labels([row])[0], "parts": _parts(row.text, marks), **reasons}
