"""Parquet, which keeps its schema and its metadata, and Excel, which keeps its other sheets and its formats."""

import copy
import re
import zipfile
from pathlib import Path
from typing import Any

from nlusift.data.formats import Columns, xlsx
from nlusift.data.formats.columns import find_columns
from nlusift.data.formats.records import cell_text
from nlusift.data.formats.sheets import read_sheets
from nlusift.data.formats.streams import open_bytes
from nlusift.errors import UserError
from nlusift.merge.editors.edits import Edits
from nlusift.merge.editors.fields import Fields

_NOT_KEPT = re.compile(r"xl/(charts|media|pivot|slicer|drawings/drawing)")


def edit_parquet(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_bytes(source) as file:
        table = pq.read_table(file)
    found = find_columns(table.column_names, columns, source)
    rows, after = [row for _, row in edits.rows], edits.added_after()
    fields = Fields(found, table.select([name for name in found if name]).to_pylist(), rows, cells=False)
    new = [fields.of(row) for row in after.get(-1, ())]
    order = list(range(len(rows), len(rows) + len(new)))
    for position in range(len(rows)):
        records = [fields.of(row) for row in after.get(position, ())]
        if row := edits.changed.get(position):
            records.insert(0, table.slice(position, 1).to_pylist()[0] | fields.changed(rows[position], row))
        order += [] if edits.touches(position) else [position]
        order += range(len(rows) + len(new), len(rows) + len(new) + len(records))
        new += records
    try:
        joined = pa.concat_tables([table, pa.Table.from_pylist(new, table.schema)])
        with pa.output_stream(out, "gzip" if out.suffix.lower() == ".gz" else None) as stream:
            pq.write_table(joined.take(pa.array(order, pa.int64())), stream)
    except (pa.ArrowException, TypeError) as error:
        raise ValueError(f"it does not fit the columns' types ({error}).") from None


def edit_workbook(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    """No row moves, so formulas and merged cells stay right: new rows go last, and a removed row is emptied."""
    import openpyxl
    from openpyxl.utils.exceptions import IllegalCharacterError

    if (table := xlsx.table_sheet(source, read_sheets(source, columns.sheet, as_shown=True), columns)) is None:
        raise UserError(f"{source} has no header. Give it one, with text and intent.")
    name, header = table[0], dict(zip(map(str.strip, table[1].names), table[1].places, strict=True))
    with open_bytes(source) as file:
        if any(_NOT_KEPT.match(part) for part in zipfile.ZipFile(file).namelist()):
            raise UserError(
                f"{source} has charts, pictures or pivot tables, which an edited workbook would lose. "
                "Give out= a .csv name, to have the rows alone. Nothing was written."
            )
        book = openpyxl.load_workbook(file, keep_vba=source.suffix.lower() == ".xlsm", rich_text=True)
    sheet, rows = book[name], [row for _, row in edits.rows]
    records = [{key: sheet.cell(line, column).value for key, column in header.items()} for line, _ in edits.rows]
    texts = [{key: None if value is None else str(value) for key, value in record.items()} for record in records]
    fields = Fields(find_columns(list(header), columns, source), texts, rows, cells=True, inline=True)

    def put(line: int, values: dict[str, Any]) -> None:
        for key, value in values.items():
            _unmerge(sheet, line, header[key])
            cell = sheet.cell(line, header[key])
            try:
                cell.value = cell_text(value)
            except IllegalCharacterError:
                raise ValueError("a cell cannot have a control character.") from None
            cell.data_type = "s"  # never a formula

    for position, row in edits.changed.items():
        put(edits.rows[position][0], fields.changed(rows[position], row))
    for position in edits.removed:
        put(edits.rows[position][0], dict.fromkeys(header))
    last = edits.rows[-1][0] if edits.rows else sheet.max_row
    for line, row in enumerate(edits.added, last + 1):
        put(line, fields.of(row))
        for column in header.values() if edits.rows else ():
            sheet.cell(line, column)._style = copy.copy(sheet.cell(last, column)._style)
    for area in [*sheet.tables.values(), sheet.auto_filter]:
        if area.ref and area.ref.rpartition(":")[2].lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == str(last):
            area.ref = area.ref.removesuffix(str(last)) + str(last + len(edits.added))
    book.save(out)


def _unmerge(sheet: Any, line: int, column: int) -> None:
    """If a cell is one of a merged range, give each of the range's cells the value, so that one can change."""
    for area in [area for area in sheet.merged_cells.ranges if sheet.cell(line, column).coordinate in area]:
        value = sheet.cell(area.min_row, area.min_col).value
        sheet.unmerge_cells(area.coord)
        for each in range(area.min_row, area.max_row + 1):
            sheet.cell(each, area.min_col).value = value
