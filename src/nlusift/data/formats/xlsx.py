"""Excel workbooks. Slots are written inline, as in `play [jazz](genre)`, so that the text can be edited."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from nlusift.data.formats.base import BATCH_ROWS, Choices
from nlusift.data.formats.columns import SAMPLE_ROWS, USUAL, Columns
from nlusift.data.formats.grid import HEAD_ROWS, header_index, implied_header, roles_named, table_of
from nlusift.data.formats.inline import inline_record
from nlusift.data.formats.records import cell_text, records_of
from nlusift.data.formats.sheets import MAX_CELLS, Sheet, read_sheets, too_many_cells
from nlusift.data.formats.table import NUMBER, Table, cells_by_column
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_MAX_ROWS, _MAX_CHARACTERS = 1_048_575, 32_767
"""Excel's own limits, for a sheet under its header and for a cell."""


class Workbook(Table):
    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")
    unit = "row"
    inline_slots = True

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        return self._batches(path, columns, read_sheets(path, columns.sheet, as_shown=True))

    def exact_batches(self, path: Path) -> Iterator[pl.DataFrame]:
        return self._batches(path, USUAL, read_sheets(path, None, as_shown=False))

    def unread(self, path: Path) -> list[str]:
        sheets = read_sheets(path, None, as_shown=False)
        return [f"all but one of the sheets {', '.join(sheets)}"] if len(sheets) > 1 else []

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        write_workbook(rows, path, {})

    def write_for_labelling(self, rows: Sequence[Utterance], path: Path, choices: Choices) -> None:
        write_workbook(rows, path, choices)

    def _batches(self, path: Path, columns: Columns, sheets: dict[str, Sheet]) -> Iterator[pl.DataFrame]:
        if chosen := table_sheet(path, sheets, columns):
            name, header = chosen
            # A cell far to the side of the table, alone in its row, is a note or an accident.
            body = {row: cells for row, cells in sheets[name].items() if row > header.row and min(cells) <= header.last}
            used = sorted({*header.places, *(column for cells in body.values() for column in cells)})
            if len(body) * len(used) > MAX_CELLS:
                raise too_many_cells(path)
            named = dict(zip(header.places, header.names, strict=True))
            grid = pl.DataFrame(
                {str(at): pl.Series([row.get(at) for row in body.values()], dtype=pl.String) for at in used}
            )
            grid = grid.with_columns(pl.Series(NUMBER, list(body), pl.Int64))
            table = table_of(grid, [named.get(at, "") for at in used], path, header.row, self.unit)
            yield from table.iter_slices(BATCH_ROWS)


FORMAT = Workbook()


class Header(NamedTuple):
    row: int
    """Its number, or 0 if the sheet starts with its data."""
    names: list[str]
    places: list[int]
    """The number of each name's column."""

    @property
    def last(self) -> int:
        return max(self.places)


def table_sheet(path: Path, sheets: dict[str, Sheet], columns: Columns) -> tuple[str, Header] | None:
    """The name and the header of the sheet with the utterances."""
    headers = {name: header_of(sheet, columns) for name, sheet in sheets.items()}
    # Notes and pivot tables may sit beside the data; two tables of utterances may be a training and a test set.
    ranks = {name: (roles_named(header.names, columns), header.row > 0) for name, header in headers.items()}
    chosen = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(chosen) > 1:
        raise UserError(
            f"{path}: the sheets {' and '.join(chosen)} could each hold the rows. "
            "Name one with columns.sheet=NAME, or save it as a file of its own."
        )
    return (chosen[0], headers[chosen[0]]) if chosen else None


def header_of(sheet: Sheet, columns: Columns) -> Header:
    numbers = list(sheet)[:SAMPLE_ROWS]
    places = sorted({column for number in numbers[:HEAD_ROWS] for column in sheet[number]})
    rows = [[sheet[number].get(column, "") for column in places] for number in numbers]
    index = header_index(rows[:HEAD_ROWS], columns)
    implied = None if index else implied_header(rows, columns)
    named = {place: name for place, name in zip(places, implied or rows[index], strict=True) if name}
    return Header(0 if implied else numbers[index], list(named.values()), list(named))


def write_workbook(rows: Sequence[Utterance], path: Path, choices: Choices) -> None:
    """Write a sheet in which nothing is run or reformatted, with a drop-down in each column that has `choices`."""
    import xlsxwriter

    table = cells_by_column([inline_record(record) for record in records_of(rows)])
    if len(rows) > _MAX_ROWS:
        raise ValueError(f"a sheet has room for {_MAX_ROWS:,} rows.")
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("utterances")
        as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        for column, (name, values) in enumerate(table.items()):
            texts = [cell_text(value) or "" for value in values]
            sheet.set_column(column, column, min(80, max(14, len(name) + 4, *map(len, texts))), as_text)
            sheet.write_string(0, column, name, bold)
            for row, (value, text) in enumerate(zip(values, texts, strict=True), 1):
                if len(text) > _MAX_CHARACTERS:
                    raise ValueError(f"row {row} has a {name} longer than a cell's {_MAX_CHARACTERS:,} characters.")
                if _is_number(value, text):
                    sheet.write_number(row, column, value, book.formats[0])
                elif text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for its own XML
                    sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], as_text)
                elif text:
                    sheet.write_string(row, column, text, as_text)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(table) - 1)
        offered = {name: values for name, values in choices.items() if name in table and values and rows}
        if offered:
            lists = book.add_worksheet("choices")
            lists.hide()
        for place, (name, options) in enumerate(offered.items()):
            for row, option in enumerate(options):
                lists.write_string(row, place, option)
            letter, column = xlsxwriter.utility.xl_col_to_name(place, col_abs=True), list(table).index(name)
            rule = {"validate": "list", "source": f"=choices!{letter}$1:{letter}${len(options)}"}
            asking = {"error_type": "warning", "error_message": f"This {name} is new. Keep it?"}
            sheet.data_validation(1, column, len(rows), column, rule | asking)


def _is_number(value: Any, text: str) -> bool:
    """Whether a value can be a number, to sort by, and still read back as the same text."""
    return type(value) in (int, float) and text == f"{value:.15g}"
