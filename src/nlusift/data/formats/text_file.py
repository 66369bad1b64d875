"""A text file that is written back in its own encoding, with its own line ends and packing."""

import codecs
import gzip
import io
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from nlusift.data.formats.streams import encoding_of, open_bytes

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

Splice = tuple[int, int, str]
"""Lines from a start up to an end, counted from 0, and the text that takes their place."""


class TextFile:
    def __init__(self, path: Path) -> None:
        with open_bytes(path) as file:
            content, self._packed = file.read(), isinstance(file, gzip.GzipFile)
        self._mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark) or encoding_of(path)
        self.text = content.removeprefix(self._mark).decode(self._encoding)
        self.lines = io.StringIO(self.text, newline="").readlines()
        ends = Counter(line[len(line.rstrip("\r\n")) :] for line in self.lines)
        self.newline = max(("\n", "\r\n", "\r"), key=ends.__getitem__)

    def ended(self, lines: Iterable[str]) -> str:
        return "".join(line + self.newline for line in lines)

    def write(self, text: str, out: Path) -> None:
        content = self._mark + text.encode(self._encoding)
        out.write_bytes(gzip.compress(content, mtime=0) if self._packed else content)

    def write_spliced(self, splices: Iterable[Splice], out: Path) -> None:
        """A file whose last line has no end stays so."""
        unended = bool(self.lines) and not self.text.endswith(("\n", "\r"))
        lines = [*self.lines[:-1], self.lines[-1] + self.newline] if unended else self.lines
        parts, done = [], 0
        for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
            parts += [*lines[done:start], text]
            done = max(done, end)
        text = "".join([*parts, *lines[done:]])
        self.write(text.removesuffix(self.newline) if unended else text, out)
