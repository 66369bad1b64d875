"""A table in its paper's own rows and columns, with our figure beside each of theirs."""

from collections.abc import Iterator, Sequence

from nlusift.papers.paper import Paper, Place
from nlusift.report.document import Line, Table
from nlusift.report.estimates import RELATIVE, Estimate
from nlusift.report.groups import BASELINE
from nlusift.report.tables import figure_text, marked, paper_text, starred


def papers_layout(paper: Paper, estimates: Sequence[Estimate]) -> Iterator[Table]:
    """Rows and columns that none of these runs fills are left out."""
    cells = {
        (row, column): found
        for row, across in paper.rows.items()
        for column, down in paper.columns.items()
        if (found := _only(estimates, across, down))
    }
    columns = [column for column in paper.columns if any((row, column) in cells for row in paper.rows)]
    everywhere = all(found.stand_in for found in cells.values())
    seeds = max((len(found.by_seed) for found in cells.values()), default=0)
    lines = []
    for row in paper.rows:
        own = [cells.get((row, column)) for column in columns]
        if any(own):
            stand_in = not everywhere and any(found.stand_in for found in own if found)
            lines.append(Line([marked(row, stand_in), *(_text(found, seeds) for found in own)]))
    if lines:
        title = f"{paper.source}: ours{', on a stand-in' if everywhere else ''} (and the paper's)"
        if any(len(found.by_seed) < seeds for found in cells.values()):
            title += f". [k]: k seeds, not {seeds}"
        yield Table(title, ["", *columns], lines)


def _only(estimates: Sequence[Estimate], *places: Place) -> Estimate | None:
    found = [row for row in estimates if all(place.holds(row) for place in places)]
    return found[0] if len(found) == 1 else None


def _text(row: Estimate | None, seeds: int) -> str:
    if row is None:
        return ""
    contrast = row.contrasts.get(BASELINE) if row.metric in RELATIVE else None
    ours = starred(figure_text(row.mean, row), bool(contrast and contrast.significant))
    if len(row.by_seed) < seeds:
        ours += f" [{len(row.by_seed)}]"
    return ours if row.figure is None else f"{ours} ({paper_text(row)})"
