"""A workbook's cells as text. Only filled cells are held, so a stray one far away costs nothing."""

import bisect
import contextlib
import datetime
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nlusift.data.formats.streams import MAX_DOCUMENT, open_bytes, too_large
from nlusift.errors import UserError
from nlusift.settings import suggest

MAX_CELLS = 10_000_000
MAX_TEXT = 100_000_000
"""Bytes of text in a workbook's cells. The file stores a repeated text once, so its size does not tell."""

Sheet = dict[int, dict[int, str]]
"""The filled cells, by the number of their row and then of their column, each from 1."""

_LOCAL_FORMATS = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
"""The two built-in formats that Excel shows in the reader's own locale."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, AttributeError, OSError)


def read_sheets(path: Path, name: str | None, *, as_shown: bool) -> dict[str, Sheet]:
    """The sheet that is named, or else each visible one with anything in it.

    Numbers and times are `as_shown` by their cells' formats (`7:30`, `50%`, `007`), or else exact.
    """
    import openpyxl

    with open_bytes(path) as file:
        content = io.BytesIO(file.read(MAX_DOCUMENT + 1))
    try:
        if content.getbuffer().nbytes > MAX_DOCUMENT or _unpacked_size(content) > MAX_DOCUMENT:
            raise too_large(path)
        with warnings.catch_warnings(action="ignore"):  # about the parts of a workbook that openpyxl does not keep
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            if name and name not in book.sheetnames:
                raise UserError(f"{path} has no sheet {name}; {suggest(name, book.sheetnames)}")
            reader = _Reader(path, book, as_shown)
            wanted = [book[name]] if name else [each for each in book.worksheets if each.sheet_state == "visible"]
            return {each.title: sheet for each in wanted if (sheet := reader.sheet(each))}
    except MemoryError:
        raise too_many_cells(path) from None
    except _DAMAGE:
        raise UserError(f"{path}: not a readable workbook. Save it again as .xlsx, without a password.") from None


def too_many_cells(path: Path) -> UserError:
    return UserError(
        f"{path}: more than a workbook's limit of {MAX_CELLS:,} cells or {MAX_TEXT:,} bytes of text. Save it as CSV."
    )


def _unpacked_size(content: io.BytesIO) -> int:
    return sum(part.file_size for part in zipfile.ZipFile(content).infolist())


class _Reader:
    def __init__(self, path: Path, book: Any, as_shown: bool) -> None:
        self._path, self._book, self._as_shown = path, book, as_shown
        self._cells = self._bytes = 0

    def sheet(self, source: Any) -> Sheet:
        # openpyxl's own rows pad out every gap and lack the merged ranges; the parser under them has neither fault.
        from openpyxl.worksheet._reader import WorkSheetParser

        sheet: Sheet = {}
        with source._get_source() as xml:
            parser = WorkSheetParser(xml, source._shared_strings, data_only=True, epoch=self._book.epoch)
            for number, cells in parser.parse():
                if filled := {cell["column"]: text for cell in cells if (text := self._text(cell, source))}:
                    sheet[number] = filled
        sheet = dict(sorted(sheet.items()))
        for row, column, text in _merged(sheet, parser.merged_cells.mergeCell if parser.merged_cells else ()):
            sheet[row][column] = self._counted(text)
        return sheet

    def _text(self, cell: dict[str, Any], source: Any) -> str:
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.utils.escape import unescape

        value = cell["value"]
        if value is None or isinstance(value, str):
            return self._counted(unescape(value) if value and "_x" in value else value or "")
        if isinstance(value, bool):
            return self._counted(str(value).upper() if self._as_shown else str(value).lower())
        return self._counted(self._number(value, ReadOnlyCell(source, **cell).number_format))

    def _number(self, value: Any, code: str) -> str:
        from openpyxl.styles.numbers import is_date_format
        from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_excel
        from xlfmt import format_value

        with contextlib.suppress(ArithmeticError, ValueError):
            if self._as_shown and code not in ("General", "@"):
                shown = format_value(value, _LOCAL_FORMATS.get(code, code), self._book.epoch == CALENDAR_MAC_1904)
                if shown.strip("# "):
                    return str(shown).strip()
            elif not isinstance(value, datetime.date | datetime.time) and is_date_format(code):
                return str(from_excel(value, self._book.epoch))
        return f"{value:.15g}" if isinstance(value, float) else str(value)

    def _counted(self, text: str) -> str:
        self._cells += 1
        self._bytes += len(text) if text.isascii() else len(text.encode())
        if self._cells > MAX_CELLS or self._bytes > MAX_TEXT:
            raise too_many_cells(self._path)
        return text


def _merged(sheet: Sheet, ranges: Any) -> Iterator[tuple[int, int, str]]:
    """A cell that is merged down several rows stands for each of them that has anything else."""
    numbers = list(sheet)
    for area in ranges:
        if text := sheet.get(area.min_row, {}).get(area.min_col):
            below = numbers[bisect.bisect(numbers, area.min_row) : bisect.bisect(numbers, area.max_row)]
            yield from ((row, area.min_col, text) for row in below)
