"""CSV and TSV. Every cell is text: `NA` is a word, and `007` is not `7`."""

import collections
import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from nlusift.atomic import atomic
from nlusift.data.formats.cells import BadQuotes, Cells
from nlusift.data.formats.columns import SAMPLE_ROWS, USUAL, Columns
from nlusift.data.formats.grid import HEAD_ROWS, header_index, implied_header, roles_named, table_of
from nlusift.data.formats.inline import anchored_record
from nlusift.data.formats.records import PADDING, cell_text, records_of
from nlusift.data.formats.streams import MAX_LINE, blocks, first_lines, suffix
from nlusift.data.formats.table import NUMBER, Table, cells_by_column
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_ONE_COLUMN = "\x1f"
_DELIMITERS = (_ONE_COLUMN, ",", ";", "\t", "|")

# A spreadsheet runs a cell that starts like this, unless an apostrophe leads it. Apostrophes that are already there
# count as part of the start, so that taking one off always gives the text back.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"


class Layout(NamedTuple):
    cells: Cells
    line: int
    """The header's, or 0 if the file starts with its data."""
    names: list[str]


class Delimited(Table):
    name = "CSV"
    suffixes = (".csv", ".tsv", ".tab")
    inline_slots = general = True

    def claims(self, path: Path) -> bool:
        """Excel saves "Unicode Text" as a tab-separated `.txt`."""
        if suffix(path) != ".txt" or not any("\t" in line for line in first_lines(path)):
            return False
        head = _head(_start(path), "\t", SAMPLE_ROWS)
        return any(len(cells) > 1 and roles_named(cells, USUAL) for cells in head[:5]) or bool(
            implied_header(head, USUAL)
        )

    def layout(self, path: Path, columns: Columns) -> Layout | None:
        """How a file is split into cells, and its header; None if it is empty."""
        start = _start(path)
        if not start.strip(PADDING + "".join(_DELIMITERS)):
            return None
        delimiter = max(_DELIMITERS, key=lambda each: _fit(_head(start, each), columns))
        head = _head(start, delimiter)
        index = header_index(head, columns)
        if not head[index]:
            raise UserError(f"{path}: no header among its first {HEAD_ROWS} rows. Remove the blank rows at the top.")
        spaced = len(head[index]) > 1 and not head[index][0].startswith(" ")
        spaced = spaced and all(name.startswith(" ") for name in head[index][1:])
        cells = Cells(path, delimiter, quoted=delimiter != "\t" or _is_quoted(path), spaced=spaced)
        *above, (line, header) = itertools.islice(cells.rows(), index + 1)
        if names := implied_header(_head(start, delimiter, SAMPLE_ROWS)[index:], columns):
            return Layout(cells, line - 1 if above else 0, names)
        return Layout(cells, line, _unguarded(pl.DataFrame({"name": header}))["name"].to_list())

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        if layout := self.layout(path, columns):
            for grid in layout.cells.grids(len(layout.names), below=layout.line):
                yield table_of(_unguarded(grid), layout.names, path, layout.line, self.unit)

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        table = cells_by_column([anchored_record(record) for record in records_of(rows)])
        cells = {name: [cell_text(value) for value in values] for name, values in table.items()}
        write_csv(pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)), path)


FORMAT = Delimited()


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """Write a table, atomically, so that a spreadsheet runs none of its text as a formula."""
    names = _guarded(pl.DataFrame({"name": frame.columns}, schema={"name": pl.String}))["name"]
    safe = _guarded(frame.cast({pl.Categorical: pl.String})).rename(dict(zip(frame.columns, names, strict=True)))
    # A spreadsheet in a locale that splits at semicolons would find a formula after one, were the cell not quoted.
    hidden = any(column.str.contains(r"[;\t,]\s*[=+\-@]").any() for column in safe.select(pl.col(pl.String)))
    with atomic(path) as draft:
        separator = "\t" if suffix(path) in (".tsv", ".tab") else ","
        safe.write_csv(draft, separator=separator, quote_style="non_numeric" if hidden else "necessary")


def read_csv(path: Path) -> pl.DataFrame:
    """A whole table, with `write_csv`'s guard undone. Every column is text, and an empty cell is null."""
    batches = [batch.drop(NUMBER) for batch in FORMAT.batches(path, Columns())]
    return pl.concat(batches) if batches else pl.DataFrame()


def guard(text: str) -> str:
    """A cell as `write_csv` writes it, before any quoting."""
    return f"'{text}" if re.match(_FORMULA, text) and not re.match(_NEGATIVE_NUMBER, text) else text


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    runs = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_NEGATIVE_NUMBER)
    return frame.with_columns(pl.when(runs).then(text.str.replace("^", "'")).otherwise(text))


def _unguarded(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    return frame.with_columns(pl.when(text.str.contains(f"^'{_FORMULA}")).then(text.str.slice(1)).otherwise(text))


def _start(path: Path) -> str:
    return next((block.text for block in blocks(path)), "")


def _head(start: str, delimiter: str, rows: int = HEAD_ROWS) -> list[list[str]]:
    return list(itertools.islice(csv.reader(io.StringIO(start[:MAX_LINE], newline=""), delimiter=delimiter), rows))


def _fit(head: list[list[str]], columns: Columns) -> tuple[int, bool, int]:
    """How much a delimiter makes a file's first rows look like a table."""
    header = head[header_index(head, columns)]
    alike = sum(len(cells) == len(header) for cells in head)
    return roles_named(header, columns), len(header) > 1, alike


def _is_quoted(path: Path) -> bool:
    """Spreadsheets quote TSV cells and scripts seldom do. One stray quotation mark shows that all are just text."""
    if any('"' in block.text for block in blocks(path)):
        try:
            collections.deque(Cells(path, "\t").rows(), maxlen=0)
        except BadQuotes:
            return False
    return True
