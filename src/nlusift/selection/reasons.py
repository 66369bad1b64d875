"""Why each row was picked, as fields of the row."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from nlusift.data.attributed import Attributed
from nlusift.data.utterance import Utterance
from nlusift.data.word_scores import word_scores
from nlusift.selection.evidence import Evidence

MODEL_LABELLED = "model-labelled"
ERRORS_A_PICK = 3
FIELDS = ("score", "words", "errors", "labels")


def prefixes() -> Iterator[str]:
    """The prefixes of the added fields. A pool that has such fields already gets the first that it leaves free."""
    return itertools.chain(["pick_"], (f"pick{number}_" for number in itertools.count(2)))


def has_fields(prefix: str, names: Collection[str]) -> bool:
    """Whether `names`, in lower case, hold any of the added fields under this prefix."""
    return any(prefix + name in names for name in FIELDS)


def with_reasons(rows: Sequence[Utterance], reasons: Sequence[dict[str, Any]]) -> list[Utterance]:
    taken = {name.lower() for row in rows for name in row.extra}
    prefix = next(prefix for prefix in prefixes() if not has_fields(prefix, taken))
    return [
        replace(row, extra={**row.extra, **{prefix + name: value for name, value in reason.items()}})
        for row, reason in zip(rows, reasons, strict=True)
    ]


class ErrorIndex:
    """Which validation rows gave each word its score."""

    def __init__(self, evidence: Evidence) -> None:
        self._rows: Sequence[Attributed] = evidence.attributed
        shares: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        for index, row in enumerate(self._rows):
            for pair, pull in word_scores([row]).items():
                if pair in evidence.scores:
                    shares[pair][index] = pull / evidence.scores[pair]  # type: ignore[assignment]
        self._shares = {pair: by_row.most_common(ERRORS_A_PICK) for pair, by_row in shares.items()}

    def behind(self, earned: dict[str, float], label: str) -> list[dict[str, Any]]:
        """Of the rows that gave most to each word, those that account for most of what the words earned."""
        credit: dict[int, float] = defaultdict(float)
        for word, gain in earned.items():
            for index, share in self._shares.get((word, label), ()):
                credit[index] += gain * share
        rows = (self._rows[index] for index in sorted(credit, key=lambda index: -credit[index])[:ERRORS_A_PICK])
        return [{"row": row.row, "text": row.text, "predicted": row.predicted_class} for row in rows]
