"""Why each row was picked, as fields of the row."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from nlusift.attribution.attributed import Attributed
from nlusift.attribution.word_scores import word_scores
from nlusift.data.utterance import Utterance
from nlusift.selection.evidence import Evidence

ERRORS_A_PICK = 3
FIELDS = ("rank", "score", "words", "errors", "need", "trust", "predicted", "labels")


def with_reasons(rows: Sequence[Utterance], reasons: Sequence[dict[str, Any]]) -> list[Utterance]:
    """Add the reasons as `pick_score` and so on; where the pool has such fields already, as `pick2_score` and so on."""
    prefix = _prefix(_prefixes_taken(rows) + 1)
    return [
        replace(row, extra={**row.extra, **{prefix + name: value for name, value in {"rank": rank, **reason}.items()}})
        for rank, (row, reason) in enumerate(zip(rows, reasons, strict=True), 1)
    ]


def reasons_of(picks: Sequence[Utterance]) -> list[dict[str, Any]]:
    """What `with_reasons` added last."""
    prefix = _prefix(_prefixes_taken(picks))
    return [{name: row.extra[prefix + name] for name in FIELDS if prefix + name in row.extra} for row in picks]


def readable(picks: Sequence[Utterance]) -> list[Utterance]:
    """The picks with each list of reasons as one line, for a file that people read."""
    prefix = _prefix(_prefixes_taken(picks))
    lines = {"words": (", ", "{word} ({score:.3g})"), "errors": (" | ", "row {row}, taken for {predicted}: {text}")}

    def in_words(reasons: dict[str, Any]) -> Iterator[tuple[str, str]]:
        for name, (between, pattern) in lines.items():
            if name in reasons:
                yield prefix + name, between.join(map(pattern.format_map, reasons[name]))

    pairs = zip(picks, reasons_of(picks), strict=True)
    return [replace(row, extra={**row.extra, **dict(in_words(reasons))}) for row, reasons in pairs]


def _prefix(number: int) -> str:
    return "pick_" if number == 1 else f"pick{number}_"


def _prefixes_taken(rows: Sequence[Utterance]) -> int:
    names = {name.lower() for row in rows for name in row.extra}
    return next(number for number in itertools.count() if names.isdisjoint(_prefix(number + 1) + f for f in FIELDS))


class ErrorIndex:
    """Which validation rows gave each word its score."""

    def __init__(self, evidence: Evidence) -> None:
        self._rows: Sequence[Attributed] = evidence.attributed
        shares = defaultdict(list)
        for index, row in enumerate(self._rows):
            for pair, pull in word_scores([row]).items():
                shares[pair].append((index, pull))
        self._shares: dict[tuple[str, str], list[tuple[int, float]]] = {}
        for pair, pulls in shares.items():
            total = sum(pull for _, pull in pulls)
            most = sorted(pulls, key=lambda item: -item[1])[:ERRORS_A_PICK]
            self._shares[pair] = [(index, pull / total) for index, pull in most]

    def behind(self, earned: dict[str, float], label: str) -> list[dict[str, Any]]:
        """Of the rows that gave most to each word, those that account for most of what the words earned."""
        credit: dict[int, float] = defaultdict(float)
        for word, gain in earned.items():
            for index, share in self._shares.get((word, label), ()):
                credit[index] += gain * share
        rows = (self._rows[index] for index in sorted(credit, key=lambda index: -credit[index])[:ERRORS_A_PICK])
        return [{"row": row.row + 1, "text": row.text, "predicted": row.predicted_class} for row in rows]
