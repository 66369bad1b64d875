"""The changes to one file's rows, and where new rows go among the old."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nlusift.data.formats.base import Located
from nlusift.data.formats.text_file import Splice, TextFile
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
        after: dict[int, list[Utterance]] = defaultdict(list)
        for intent, rows in sorted(self.added_by_intent().items(), key=lambda item: item[0] not in ends):
            after[ends.get(intent, last)] += rows
        return after

    def write_lines(
        self,
        file: TextFile,
        out: Path,
        end_of: Callable[[int], int],
        written: Callable[[Utterance, int | None], str],
    ) -> None:
        """Edit a file in which each row has whole lines of its own.

        `end_of` gives the end of the row that starts on a line. `written` gives a row's lines, from the position of the
        row that it replaces, if any.
        """
        splices: list[Splice] = []
        for position in [*self.changed, *self.removed]:
            start, row = self.rows[position][0] - 1, self.changed.get(position)
            splices.append((start, end_of(start), written(row, position) if row else ""))
        for position, rows in self.added_after().items():
            end = end_of(self.rows[position][0] - 1) if self.rows else len(file.lines)
            splices.append((end, end, "".join(written(row, None) for row in rows)))
        file.write_spliced(splices, out)
