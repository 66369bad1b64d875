"""From delimited text to cells: polars where lines are plainly rows, Python's `csv` wherever they are not."""

import collections
import csv
import io
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from nlusift.data.formats.base import broken, reject
from nlusift.data.formats.streams import MAX_LINE, Block, blocks
from nlusift.data.formats.table import NUMBER, with_numbers
from nlusift.errors import UserError

csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))

_WIDEST = 200
"""Columns beyond which the pattern of a row grows too large to be quick."""

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True)
class Cells:
    path: Path
    delimiter: str
    quoted: bool = True
    spaced: bool = False
    """Whether a space follows each delimiter, as in a file typed by hand."""

    def rows(self) -> Iterator[Row]:
        source = blocks(self.path)
        for block in source:
            yield from self._rows(block, source)

    def grids(self, width: int, below: int) -> Iterator[pl.DataFrame]:
        """The rows that start below a line, as `width` columns of text and `NUMBER`."""
        schema = {str(index): pl.String for index in range(width)}
        source = blocks(self.path)
        for block in source:
            if block.first > below and not self.spaced and (grid := self._quickly(block, schema)) is not None:
                yield with_numbers(grid, block.first)
                continue
            fitted = ((line, self._fitted(row, width, line)) for line, row in self._rows(block, source) if line > below)
            rows = {line: row for line, row in fitted if row}
            columns = {name: [row[index] for row in rows.values()] for index, name in enumerate(schema)}
            yield pl.DataFrame(columns, schema).with_columns(pl.Series(NUMBER, list(rows), pl.Int64))

    def _quickly(self, block: Block, schema: dict[str, type[pl.String]]) -> pl.DataFrame | None:
        """A block as polars parses it, if each line is one full row by the strictest rules."""
        delimiter = f"\\x{ord(self.delimiter):02x}"
        cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{delimiter}]*)' if self.quoted else rf"[^\r\n{delimiter}]*"
        if len(schema) > _WIDEST or not block.has(rf"^(?:{cell}(?:{delimiter}{cell}){{{len(schema) - 1}}}\r?\n)*$"):
            return None
        content = f"{self.delimiter.join(schema)}\n{block.text}".encode()
        grid = pl.read_csv(content, schema=schema, separator=self.delimiter, quote_char='"' if self.quoted else None)
        return grid if len(grid) == block.size else None

    def _rows(self, block: Block, source: Iterator[Block]) -> Iterator[Row]:
        """A block's rows. A quoted cell that runs past its end draws the next block from `source`."""
        waiting = collections.deque(io.StringIO(block.text, newline=""))

        def lines() -> Iterator[str]:
            for more in itertools.chain([""], (later.text for later in source)):
                waiting.extend(io.StringIO(more, newline=""))
                while waiting:
                    yield waiting.popleft()

        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(
            lines(), delimiter=self.delimiter, quoting=quoting, skipinitialspace=self.spaced, strict=True
        )
        while waiting:
            line = block.first + reader.line_num
            try:
                yield line, next(reader)
            except csv.Error:
                cause = 'a quoted cell is not closed where it should be. Close it, and double each " inside it.'
                raise BadQuotes(*broken(self.path, line, cause).args) from None

    def _fitted(self, row: list[str], width: int, line: int) -> list[str]:
        if len(row) == width:
            return row
        if any(cell.strip() for cell in row[width:]):
            cause = (
                f"{len(row)} cells under a header of {width}. Put quotation marks round a cell that has the delimiter."
            )
            reject(self.path, line, cause)
            return []
        return row[:width] + [""] * (width - len(row))


class BadQuotes(UserError):
    """Quotation marks that do not follow CSV's rules."""
