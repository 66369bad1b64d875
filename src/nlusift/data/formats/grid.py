"""From a sheet as people keep it, with a title, blank rows and unnamed columns, to a table."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from nlusift.data.formats.base import broken
from nlusift.data.formats.columns import Columns, candidates
from nlusift.data.formats.records import PADDING
from nlusift.data.formats.table import NUMBER

HEAD_ROWS = 30
"""The header is looked for among this many rows."""


def roles_named(cells: Sequence[str], columns: Columns) -> int:
    """2 for a row that names the text and intent columns, 1 for the text column alone, else 0."""
    return 1 + bool(candidates("intent", cells, columns)) if candidates("text", cells, columns) else 0


def header_index(head: Sequence[Sequence[str]], columns: Columns) -> int:
    """The header is the row that names the text and the intent, or else the first that is too full for a title."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in head]
    full = [index for index, count in enumerate(filled) if 2 * count > max(filled)]
    # Only a short preamble may be passed over: a word such as `text` further down is data.
    named = [index for index in full[:5] if roles_named(head[index], columns) >= min(2, filled[index])]
    return (named or full or [0])[0]


def table_of(grid: pl.DataFrame, header: Sequence[str], path: Path, line: int, unit: str) -> pl.DataFrame:
    """Name a grid's text columns by the header on `line`, make empty cells null, and drop rows that are no data."""
    names = [cell.strip(PADDING) or f"column_{index + 1}" for index, cell in enumerate(header)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise broken(path, line, f"two columns are called {twice}. Rename one.", unit)
    table = grid.rename(dict(zip(grid.drop(NUMBER).columns, names, strict=True)))
    cells = [pl.nth(index).fill_null("") for index in range(len(names))]
    blank = pl.all_horizontal(cell.str.strip_chars(PADDING) == "" for cell in cells)
    # Exports that were joined end to end repeat their header.
    again = pl.all_horizontal(cell == name for cell, name in zip(cells, header, strict=True)) & (len(names) > 1)
    return table.filter(~blank & ~again).with_columns(pl.col(pl.String).replace("", None))
