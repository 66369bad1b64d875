"""Figures that prose quotes, each tied to the cell of a published table that it comes from.

    3.04<!-- cell beyond-selection/cpu averages; Clean pools; guarded; vs none -->

After the table and the part come labels, which together must fit one cell: the start of a table's title, a heading,
a row's name or a column's. `cell` is the cell's first number, `loss` that number with its sign turned, and `paper` the
number in its brackets.
"""

import re
from collections.abc import Iterator, Sequence

from nlusift.errors import UserError
from nlusift.report.document import Table

QUOTE = re.compile(
    r"(?P<figure>[-+]?\d(?:[\d,]*\d)?(?:\.\d+)?)(?P<tie><!-- (?P<kind>cell|loss|paper) "
    r"(?P<table>[\w-]+)/(?P<scale>\w+) (?P<part>\w+); (?P<labels>.+?) -->)"
)
_NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?")


def quoted(quote: re.Match[str], tables: Sequence[Table]) -> str:
    """The quote with the figure that its cell has now. A plus sign is kept only if the prose has a sign."""
    labels = quote["labels"].split("; ")
    cells = [
        cell
        for title, names, cell in _cells(tables)
        if all(label in names or title.startswith(label) for label in labels)
    ]
    if len(cells) != 1:
        raise UserError(f"{quote[0]} fits {len(cells)} cells. Give labels that fit one.")
    number = _NUMBER.search(cells[0].partition("(")[2] if quote["kind"] == "paper" else cells[0])
    if number is None:
        raise UserError(f"{quote[0]} names the cell {cells[0]}, which has no such figure.")
    negative = number[0].startswith("-") != (quote["kind"] == "loss")
    sign = "-" if negative else "+" if quote["figure"][0] in "+-" else ""
    return sign + number[0].lstrip("+-") + quote["tie"]


def _cells(tables: Sequence[Table]) -> Iterator[tuple[str, set[str], str]]:
    """Each figure, with its table's title and the names that lead to it. An empty name repeats the one above."""
    for table in tables:
        heading, names = "", [""] * table.text_columns
        for line in table.lines:
            if line.heading:
                heading = line.cells[0].partition(" (")[0]
                continue
            names = [name or above for name, above in zip(line.cells, names, strict=False)]
            plain = {heading, *(name.removesuffix(" (stand-in)") for name in names)}
            for column, cell in list(zip(table.header, line.cells, strict=True))[table.text_columns :]:
                if cell:
                    yield table.title, {*plain, column}, cell
