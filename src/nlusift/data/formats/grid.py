"""From a sheet as people keep it, with a title, blank rows and unnamed columns, to a table."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from nlusift.data.formats.annotations import read_slots, top_intent
from nlusift.data.formats.base import broken
from nlusift.data.formats.columns import Columns, candidates
from nlusift.data.formats.records import PADDING
from nlusift.data.formats.table import NUMBER

HEAD_ROWS = 30
"""The header is looked for among this many rows."""

_HEADING = re.compile(r"(?i)\b(text|utterance|query|sentence|phrase|question|message|input|intent|label|categor|topic)")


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


def implied_header(rows: Sequence[Sequence[str]], columns: Columns) -> list[str] | None:
    """Names for the columns of a table that starts with its data: a text and an intent, or a text and a TOP parse."""
    rows = [cells for cells in rows if any(cell.strip() for cell in cells)]
    if not rows or roles_named(rows[0], columns):
        return None
    roles = _text_and_parse(rows[0]) or _text_and_intent(rows)
    return [roles.get(index, "") for index in range(len(rows[0]))] if roles else None


def table_of(grid: pl.DataFrame, header: Sequence[str], path: Path, line: int, unit: str) -> pl.DataFrame:
    """Name a grid's text columns by the header on `line`, make empty cells null, and drop rows that are no data."""
    names = [cell.strip(PADDING) or f"column_{index + 1}" for index, cell in enumerate(header)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise broken(path, line, f"two columns are called {twice}. Rename one.", unit)
    table = grid.rename(dict(zip(grid.drop(NUMBER).columns, names, strict=True)))
    cells = [pl.nth(index).fill_null("") for index in range(len(names))]
    blank = pl.all_horizontal(cell.str.strip_chars(PADDING) == "" for cell in cells)
    # Exports that were joined end to end repeat their header.
    again = pl.all_horizontal(cell == name for cell, name in zip(cells, header, strict=True)) & (len(names) > 1)
    return table.filter(~blank & ~again).with_columns(pl.col(pl.String).replace("", None))


def _text_and_parse(cells: Sequence[str]) -> dict[int, str]:
    for parse in (index for index, cell in enumerate(cells) if top_intent(cell)):
        for index, cell in enumerate(cells):
            with contextlib.suppress(ValueError):
                if index != parse and re.search(r"[^\W\d]", cell) and not re.search("IN:|SL:", cell):
                    read_slots(cells[parse], cell)
                    return {index: "text", parse: "slots"}
    return {}


def _text_and_intent(rows: Sequence[Sequence[str]]) -> dict[int, str]:
    """Watson's CSV, in either order: one column has sentences and the other names, from the first row on."""
    if len(rows[0]) < 2 or any(cell.strip() for cell in rows[0][2:]):
        return {}
    pairs = [[cell.strip() for cell in cells[:2]] for cells in rows if len(cells) > 1]
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    variety = [(len(set(side)), sum(" " in cell for cell in side)) for side in sides]
    text = int(variety[1] > variety[0])
    texts, intents = sides[text], sides[1 - text]
    repeats = len(intents) - len(set(intents))
    if 2 * len(pairs) < len(rows) or 2 * sum(bool(re.search(r"[^\W\d]", cell)) for cell in texts) <= len(texts):
        return {}
    if intents[0] and intents[0] in intents[1:]:
        is_data = 4 * repeats >= len(intents)
    else:
        names = all(re.fullmatch(r"\S*[^\W\d]\S*", cell) for cell in intents)
        # Among intents that repeat, a first one that does not is a heading, unless it is spelt as they are.
        alike = not repeats or bool(re.search(r"[_.#-]|[a-z][A-Z]", intents[0])) or len(texts[0].split()) > 2
        is_data = names and alike and " " in texts[0] and not any(map(_HEADING.search, pairs[0]))
    return {text: "text", 1 - text: "intent"} if is_data else {}
