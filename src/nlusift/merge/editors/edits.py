"""The changes to one file's rows, and where new rows go among the old."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from nlusift.data.formats.base import Located
from nlusift.data.utterance import Utterance


@dataclass
class Edits:
    rows: Sequence[Located]
    """The file's rows as they are. The other fields give positions in this list."""
    added: list[Utterance] = field(default_factory=list)
    changed: dict[int, Utterance] = field(default_factory=dict)
    removed: set[int] = field(default_factory=set)

    def touches(self, position: int) -> bool:
        return position in self.changed or position in self.removed

    def added_by_intent(self) -> dict[str, list[Utterance]]:
        by_intent = defaultdict(list)
        for row in self.added:
            by_intent[row.intent or ""].append(row)
        return by_intent

    def added_after(self) -> dict[int, list[Utterance]]:
        """The new rows by the position that they follow: their intent's block if the file has blocks, else its end."""
        blocks = [list(run) for _, run in itertools.groupby(range(len(self.rows)), lambda at: self.rows[at][1].intent)]
        ends = {self.rows[block[0]][1].intent: block[-1] for block in sorted(blocks, key=len)}
        last = len(self.rows) - 1
        if len(blocks) > len(ends) and 3 * len(blocks) > len(self.rows):
            return {last: self.added}
        after = defaultdict(list)
        for intent, rows in sorted(self.added_by_intent().items(), key=lambda item: item[0] not in ends):
            after[ends.get(intent, last)] += rows
        return after
