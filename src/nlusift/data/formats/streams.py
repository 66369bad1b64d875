"""From a file to its text, within stated limits."""

import contextlib
import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from nlusift.errors import UserError

MAX_LINE = 1_000_000
"""Characters in a line or a cell."""
MAX_DOCUMENT = 200_000_000
"""Characters in a file that has to be parsed whole."""
MAX_NESTING = 200
"""Levels of lists and objects. This is the JSON parser's own limit."""

logger = logging.getLogger(__name__)


def suffix(path: Path) -> str:
    """The suffix that names a file's format: `.csv` for `Pool.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextlib.contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's content, unpacked if it is gzip."""
    with path.open("rb") as file:
        try:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise UserError(f"{path}: the gzip file is cut short or damaged. Copy or pack it again.") from None


def blocks(path: Path, newline: str | None = None) -> Iterator[tuple[int, str]]:
    """A file's text in blocks of whole lines, each with its first line's number."""
    line = 1
    with _open_text(path, newline) as file:
        while block := file.read(MAX_LINE):
            block += file.readline(MAX_LINE)
            body = block.rstrip("\r\n")
            last = max(body.rfind("\n"), body.rfind("\r")) + 1
            if len(body) - last > MAX_LINE:
                line += block.count("\n", 0, last)
                raise UserError(f"{path}, line {line}: longer than the limit of {MAX_LINE:,} characters. Split it.")
            yield line, block
            line += block.count("\n")


def lines(path: Path) -> Iterator[str]:
    """A file's lines, without their ends."""
    for _, block in blocks(path):
        yield from block.removesuffix("\n").split("\n")


def document(path: Path) -> str:
    """A file's whole text."""
    with _open_text(path, None) as file:
        text = file.read(MAX_DOCUMENT + 1)
    if len(text) > MAX_DOCUMENT:
        raise UserError(f"{path}: larger than the limit of {MAX_DOCUMENT:,} characters. Split it, or use JSONL.")
    return text


@contextlib.contextmanager
def _open_text(path: Path, newline: str | None) -> Iterator[IO[str]]:
    with open_bytes(path) as file:
        yield io.TextIOWrapper(file, "utf-8-sig", newline=newline)


def one_line(text: str) -> str:
    """A text fit for a format that has a line an utterance, with its offsets unchanged."""
    return text.replace("\r", " ").replace("\n", " ")
