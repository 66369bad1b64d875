"""Tables short enough for a manual: a row for each model and arm, and a column for each metric."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from nlusift.report.document import Line, Table
from nlusift.report.estimates import CONTROLS, CORPUS, RELATIVE, Estimate
from nlusift.report.groups import Group
from nlusift.report.tables import (
    block_name,
    by_metric,
    contrast_text,
    distinct_names,
    gather,
    headline,
    marked,
    mean_text,
    paper_text,
    verdict_cells,
)
from nlusift.report.verdicts import Verdict


def papers_metrics(estimates: Sequence[Estimate]) -> list[Estimate]:
    """The metrics that the paper gives, on every test set; without a paper, the usual few."""
    given = {row.metric for row in estimates if row.figure is not None}
    given |= {RELATIVE.get(metric, metric) for metric in given}
    return [row for row in estimates if row.metric in given] or headline(estimates)


def scores(estimates: Sequence[Estimate]) -> Iterator[Table]:
    def cells(row: Estimate) -> dict[str, str]:
        return {row.metric: mean_text(row) + ("" if row.figure is None else f" ({paper_text(row)})")}

    for test_set, rows in gather(estimates, lambda row: row.test_set).items():
        title = "Counts" if test_set == CORPUS else f"Mean ± sd on {test_set}"
        if any(row.figure is not None for row in rows):
            title += ", with the paper's in brackets"
        yield _table(title, rows, cells)


def differences(estimates: Sequence[Estimate]) -> Iterator[Table]:
    def cells(row: Estimate) -> dict[str, str]:
        return {f"{row.metric} vs {arm}": contrast_text(row, arm) for arm in CONTROLS if arm in row.contrasts}

    restated = {RELATIVE.get(row.metric) for row in estimates}
    compared = [row for row in estimates if cells(row) and row.metric not in restated]
    for test_set, rows in gather(compared, lambda row: row.test_set).items():
        yield _table(f"Paired differences on {test_set}", rows, cells)


def verdicts(judged: Sequence[Verdict]) -> Iterator[Table]:
    lines = []
    for text, own in gather(judged, lambda verdict: verdict.claim.text).items():
        rows = [verdict.row for verdict in own if verdict.row]
        names = [
            marked(name or row.group.block, row.stand_in) for name, row in zip(distinct_names(rows), rows, strict=True)
        ]
        for position, (name, verdict) in enumerate(zip(names or [""], own, strict=True)):
            lines.append(Line(["" if position else text, name, *verdict_cells(verdict)]))
    if lines:
        yield Table("The paper's claims", ["claim", "on", "paper", "ours (95%)", "verdict"], lines, text_columns=2)


def claims(judged: Sequence[Verdict]) -> Iterator[Table]:
    """A line for each claim, with its verdicts counted over the cells."""
    lines = []
    for text, own in gather(judged, lambda verdict: verdict.claim.text).items():
        counted = Counter(verdict.outcome for verdict in own if verdict.row).most_common()
        lines.append(Line([text, ", ".join(f"{count} {outcome}" for outcome, count in counted) or "not run"]))
    if lines:
        yield Table("The paper's claims", ["claim", "verdicts"], lines, text_columns=2)


def _table(title: str, rows: Sequence[Estimate], cells: Callable[[Estimate], Mapping[str, str]]) -> Table:
    columns = list(dict.fromkeys(name for row in by_metric(rows) for name in cells(row)))
    trained = rows[0].test_set != CORPUS

    def line(name: str, group: Group, own: Sequence[Estimate]) -> Line:
        filled = {column: text for row in own for column, text in cells(row).items()}
        figures = [filled.get(column, "") for column in columns]
        return Line([name, group.label, *figures, str(len(group.runs))] if trained else [name, *figures])

    lines = [
        line("" if position else block_name(block), group, own)
        for block in gather(rows, lambda row: row.group.block).values()
        for position, (group, own) in enumerate(gather(block, lambda row: row.group).items())
    ]
    return Table(title, ["", "arm", *columns, "seeds"] if trained else ["", *columns], lines, 1 + trained)
