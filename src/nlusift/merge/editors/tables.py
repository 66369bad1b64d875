"""CSV and TSV: only the cells that change are written, quoted as the file quotes its others."""

import re
from collections.abc import Sequence
from pathlib import Path

from nlusift.data.formats import Columns, delimited
from nlusift.data.formats.cells import Cells
from nlusift.data.formats.columns import find_columns
from nlusift.data.formats.records import cell_text
from nlusift.data.formats.text_file import TextFile
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.merge.editors.edits import Edits
from nlusift.merge.editors.fields import Fields

_SAMPLED_ROWS = 200


def edit_delimited(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    if (layout := delimited.FORMAT.layout(source, columns)) is None:
        raise UserError(f"{source} is empty. Give it a header first: text,intent")
    file, names, cells = TextFile(source), layout.names, layout.cells
    parsed = dict(cells.rows())
    starts = [line - 1 for line in parsed]
    ends = dict(zip(starts, [*starts[1:], len(file.lines)], strict=True))
    records = [dict(zip(names, parsed[line] + [""] * len(names), strict=False)) for line, _ in edits.rows]
    rows = [row for _, row in edits.rows]
    fields = Fields(find_columns(names, columns, source), records, rows, cells=True)

    def typed(line: int) -> list[str]:
        return _raw_cells("".join(file.lines[line - 1 : ends[line - 1]]).rstrip("\r\n"), cells)

    sample = [typed(line) for line, _ in edits.rows[:_SAMPLED_ROWS]] or [typed(layout.line)]
    always = [_always_quoted(sample, index) for index in range(len(names))]

    def cell(value: object, index: int) -> str:
        text = delimited.guard(cell_text(value) or "")
        # A spreadsheet that splits at another delimiter would find a formula after it, were the cell not quoted.
        needs = cells.delimiter in text or re.search(r'["\r\n]|^\s|[;\t,]\s*[=+\-@]', text)
        if not cells.quoted:
            text = re.sub(r"[\t\r\n]", " ", text)
        elif needs or (always[index] and (text or all(always))):
            text = '"' + text.replace('"', '""') + '"'
        return f" {text}" if cells.spaced and index else text

    def written(row: Utterance, position: int | None) -> str:
        if position is None:
            values = fields.of(row)
            return file.ended([cells.delimiter.join(cell(values.get(name), at) for at, name in enumerate(names))])
        values, line = fields.changed(rows[position], row), typed(edits.rows[position][0])
        for name, value in values.items():
            line += [""] * (names.index(name) + 1 - len(line))
            line[names.index(name)] = cell(value, names.index(name))
        return file.ended([cells.delimiter.join(line)])

    edits.write_lines(file, out, ends.__getitem__, written)


def _raw_cells(line: str, cells: Cells) -> list[str]:
    """A row's cells as they were typed, quotation marks and all."""
    if not cells.quoted:
        return line.split(cells.delimiter)
    delimiter, space = re.escape(cells.delimiter), " *" if cells.spaced else ""
    return re.findall(rf'({space}"(?:[^"]|"")*+"|[^{delimiter}]*){delimiter}', line + cells.delimiter)


def _always_quoted(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Whether a column has quotation marks round every cell, also where none are needed."""
    column = [row[index].strip() for row in rows if index < len(row) and row[index].strip()]
    return all(cell.startswith('"') for cell in column) and any(not re.search('[",;]', cell[1:-1]) for cell in column)
