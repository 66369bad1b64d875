"""Which validation errors stand behind a pick's words."""

from collections import defaultdict
from collections.abc import Sequence

from nlusift.attribution.attributed import Attributed
from nlusift.attribution.word_scores import word_scores
from nlusift.selection.evidence import Evidence
from nlusift.selection.picks import ValidationError

ERRORS_A_PICK = 3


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

    def behind(self, earned: dict[str, float], label: str) -> list[ValidationError]:
        """Of the rows that gave most to each word, those that account for most of what the words earned."""
        credit: dict[int, float] = defaultdict(float)
        for word, gain in earned.items():
            for index, share in self._shares.get((word, label), ()):
                credit[index] += gain * share
        rows = (self._rows[index] for index in sorted(credit, key=lambda index: -credit[index])[:ERRORS_A_PICK])
        return [ValidationError(row.row + 1, row.text, row.predicted_class) for row in rows]
