"""From a file to its text, within stated limits."""

import codecs
import contextlib
import gzip
import itertools
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.errors import UserError

MAX_LINE = 1_000_000
"""Characters in a line or a cell."""
MAX_DOCUMENT = 200_000_000
"""Characters in a file that has to be parsed whole."""
MAX_NESTING = 200
"""Levels of lists and objects. This is the JSON parser's own limit."""
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels. Flatten it."

_CHUNK = 500_000
_CHUNKS_A_BLOCK = 12
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "koi8-r", "cp874", "cp932", "cp949", "gb18030", "big5", "euc-jp"),
    *(f"cp{number}" for number in range(1250, 1258)),
)
"""Those in which Excel and Notepad save text, around the world."""

VAGUE_SUFFIXES = (".txt", ".train", ".valid", ".val", ".dev", ".test", ".testa", ".testb", ".ft")
"""The suffixes of text files whose format only their content tells."""


class LongLineError(UserError):
    """A line is past `MAX_LINE`."""


def suffix(path: Path) -> str:
    """The suffix that names a file's format: `.csv` for `Pool.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def has_suffix(path: Path, ending: str) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(ending)


@contextlib.contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's content, unpacked if it is gzip."""
    with path.open("rb") as file:
        try:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
            raise UserError(f"{path}: the packed file is cut short or damaged. Copy or pack it again.") from None


@dataclass(frozen=True)
class Block:
    """Whole lines of a file, with their ends as they are."""

    first: int
    """The first line's number."""
    size: int
    """The number of lines."""
    text: str

    @cached_property
    def data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def bounds(self) -> NDArray[np.intp]:
        """Where in `data` each line that follows a line feed starts, between 0 and the end."""
        feeds = np.flatnonzero(np.frombuffer(self.data, np.uint8)[:-1] == ord("\n"))
        return np.concatenate([[0], feeds + 1, [len(self.data)]])

    def line(self, index: int) -> tuple[int, str]:
        """The number and the text of a line, in a block whose lines end in line feeds."""
        return self.first + index, self.data[slice(*self.bounds[index : index + 2])].decode().rstrip("\r\n")

    def has(self, pattern: str) -> bool:
        """Whether a pattern matches, by polars' engine, which takes linear time."""
        return bool(self._series.str.contains(pattern).item())

    @cached_property
    def _series(self) -> pl.Series:
        return pl.Series([self.text])

    def lines(self) -> list[str]:
        return with_newlines(self.text).removesuffix("\n").split("\n")


def blocks(path: Path) -> Iterator[Block]:
    """A file's text in blocks. The first is small, for whoever only wants a look at the start."""
    first, size, rest = 1, 0, ""
    ready: list[str] = []
    for chunk in _texts(path):
        # A block waits for more text, so that a short file is one block even if its last line has no end.
        if chunk and size and (first == 1 or len(ready) >= _CHUNKS_A_BLOCK):
            yield Block(first, size, "".join(ready))
            first, size, ready = first + size, 0, []
        text = rest + chunk
        # No chunk is longer than the limit, so only a line that began before it can be.
        if len(text) > MAX_LINE and text.find("\n", 0, MAX_LINE + 1) < 0 and text.find("\r", 0, MAX_LINE + 1) < 0:
            raise LongLineError(
                f"{path}, line {first + size}: longer than the limit of {MAX_LINE:,} characters. Split it."
            )
        cut = (text.rfind("\n") + 1) or (text.rfind("\r", 0, -1) + 1)
        ready.append(text[:cut])
        size, rest = size + with_newlines(ready[-1]).count("\n"), text[cut:]
    if size or rest:
        size += with_newlines(rest).removesuffix("\n").count("\n") + bool(rest)
        yield Block(first, size, "".join(ready) + rest)


def lines(path: Path) -> Iterator[str]:
    """A file's lines, without their ends."""
    for block in blocks(path):
        yield from block.lines()


def first_lines(path: Path) -> list[str]:
    """The lines of a file's first block, to tell its format by; none, if it is not a text file."""
    try:
        return next((block.lines() for block in blocks(path)), []) if path.is_file() else []
    except UserError:
        return []


def encoding_of(path: Path) -> str:
    """The codec in which a file is read."""
    with open_bytes(path) as file:
        return next((_encoding(chunk, at) for at, chunk in enumerate(_chunks(file)) if not chunk.isascii()), "utf-8")


def document(path: Path) -> str:
    """A file's whole text."""
    chunks, length = [], 0
    for chunk in _texts(path):
        chunks.append(chunk)
        if (length := length + len(chunk)) > MAX_DOCUMENT:
            raise too_large(path)
    return with_newlines("".join(chunks))


def too_large(path: Path) -> UserError:
    return UserError(f"{path}: larger than this format's limit of {MAX_DOCUMENT:,} characters. Split it, or use JSONL.")


def with_newlines(text: str) -> str:
    """A text with `\\n` for every kind of line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def one_line(text: str) -> str:
    """A text fit for a format that has a line an utterance, with its offsets unchanged."""
    return text.replace("\r", " ").replace("\n", " ")


def _texts(path: Path) -> Iterator[str]:
    """A file's text, cut anywhere."""
    with open_bytes(path) as file, contextlib.suppress(UnicodeDecodeError):
        for text in _decoded(_chunks(file)):
            if "\0" in text:
                break
            yield text
        else:
            return
    raise _not_text(path, _first_bad_line(path))


def _first_bad_line(path: Path) -> int:
    line = 1
    with open_bytes(path) as file:
        try:
            for text in _decoded(_chunks(file)):
                line += text.partition("\0")[0].count("\n")
                if "\0" in text:
                    break
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
    return line


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK) + file.readline(MAX_LINE - _CHUNK - 4), b"")


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    for position, chunk in enumerate(chunks):
        if chunk.isascii():
            yield chunk.decode()
        else:
            yield from codecs.iterdecode(itertools.chain([chunk], chunks), _encoding(chunk, position))


def _encoding(chunk: bytes, position: int) -> str:
    """Told from the lines that are not ASCII. Where the first is UTF-8, a stray byte further on is an error."""
    sample = list(itertools.islice((line for line in chunk.splitlines(keepends=True) if not line.isascii()), 300))
    if sample[0].decode(errors="ignore").encode() == sample[0]:
        return "utf-8-sig" if position == 0 and chunk.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet

    return chardet.detect(b"".join(sample), include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def _not_text(path: Path, line: int) -> UserError:
    return UserError(
        f"{path}, line {line}: not text in one encoding. "
        'Save the file as UTF-8 (in Excel, "CSV UTF-8"), and check that its suffix is right.'
    )
