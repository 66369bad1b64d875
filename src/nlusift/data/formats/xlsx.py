"""Excel workbooks, for reading."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from nlusift.data.formats.base import BATCH_ROWS
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.grid import HEAD_ROWS, header_index, roles_named, table_of
from nlusift.data.formats.streams import MAX_DOCUMENT, open_bytes, too_large
from nlusift.data.formats.table import NUMBER, Table
from nlusift.errors import UserError
from nlusift.settings import suggest


class Workbook(Table):
    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")
    unit = "row"

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        sheets = {name: _split(grid, columns) for name, grid in _grids(path, columns.sheet).items() if len(grid)}
        # Notes and pivot tables may sit beside the data; two tables of utterances may be a training and a test set.
        best = max((roles_named(header, columns) for header, _, _ in sheets.values()), default=0)
        chosen = [name for name, (header, _, _) in sheets.items() if roles_named(header, columns) == best]
        if len(chosen) > 1:
            raise UserError(
                f"{path}: the sheets {' and '.join(chosen)} could each hold the rows. "
                "Name one with columns.sheet=NAME, or save it as a file of its own."
            )
        for header, number, body in map(sheets.__getitem__, chosen):
            yield from table_of(body, header, path, number, self.unit).iter_slices(BATCH_ROWS)

    def unread(self, path: Path) -> list[str]:
        sheets = [name for name, grid in _grids(path, None).items() if len(grid)]
        return [f"all but one of the sheets {', '.join(sheets)}"] if len(sheets) > 1 else []


FORMAT = Workbook()


def _grids(path: Path, sheet: str | None) -> dict[str, pl.DataFrame]:
    """The cells, as text, of the sheet that is named or else of every visible one."""
    import fastexcel

    with open_bytes(path) as file:
        content = file.read(MAX_DOCUMENT + 1)
    try:
        if len(content) > MAX_DOCUMENT or _unpacked_size(content) > MAX_DOCUMENT:
            raise too_large(path)
        book = fastexcel.read_excel(content)
        if sheet and sheet not in book.sheet_names:
            raise UserError(f"{path} has no sheet {sheet}; {suggest(sheet, book.sheet_names)}")
        names = [sheet] if sheet else book.sheet_names
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        return {each.name: each.to_polars() for each in loaded if sheet or each.visible == "visible"}
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise UserError(f"{path}: not a readable workbook. Save it again as .xlsx, without a password.") from None


def _unpacked_size(content: bytes) -> int:
    return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())


def _split(grid: pl.DataFrame, columns: Columns) -> tuple[list[str], int, pl.DataFrame]:
    """A sheet's header, that row's number, and the numbered rows below it."""
    head = [list(cells) for cells in grid.head(HEAD_ROWS).fill_null("").iter_rows()]
    index = header_index(head, columns)
    return head[index], index + 1, grid.with_columns(pl.row_index(NUMBER) + 1).slice(index + 1)
