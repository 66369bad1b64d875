"""Plain text: an unlabelled utterance a line."""

from collections.abc import Iterator
from pathlib import Path

from nlusift.data.formats.base import Format, Located
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.streams import lines
from nlusift.data.utterance import Utterance


class PlainText(Format):
    name = "plain text"
    suffixes = (".txt",)

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        """A blank line is an empty row, so that outputs line up with the file; those at its end are not rows."""
        last = 0
        for number, line in enumerate(lines(path), 1):
            if line.strip():
                yield from ((blank, Utterance("")) for blank in range(last + 1, number))
                yield number, Utterance(line)
                last = number


FORMAT = PlainText()
