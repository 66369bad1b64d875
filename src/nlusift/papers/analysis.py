"""A folder's report, with what the papers say about its runs."""

from pathlib import Path

from nlusift.papers.averages import average_tables
from nlusift.papers.paper import paper_for, papers
from nlusift.papers.verdicts import judge
from nlusift.report.estimates import estimate
from nlusift.report.groups import group_runs
from nlusift.report.runs import read_runs
from nlusift.report.sweep import Report, write_report


def analyse(folder: Path, out: Path | None = None) -> Report:
    """The report of the records under a folder. Nothing is written."""
    runs = read_runs(folder)
    groups = group_runs(runs.finished)
    paper_of = {group: paper for group in groups if (paper := paper_for(group, runs.table))}
    estimates = estimate(groups, {claim.against for paper in paper_of.values() for claim in paper.claims})
    for row in estimates:
        if paper := paper_of.get(row.group):
            row.stand_in = not paper.is_exact(row.group)
            row.figure = paper.values(row.group).get(row.test_set, {}).get(row.metric)
            if row.figure is not None:
                runs.notes += [f"Paper: {paper.source}.", *paper.notes]
    runs.notes = list(dict.fromkeys(runs.notes))
    verdicts = list(judge(estimates, paper_of, papers().get(runs.table or "")))
    return Report(runs, groups, estimates, verdicts, list(average_tables(runs.table, groups)), out)


def report_sweep(folder: Path, out: Path | None = None) -> Report:
    """Write `summary.csv` and `report.{md,tex,html}` into `out`, or else beside the records."""
    report = analyse(folder, out or folder)
    write_report(report, out or folder)
    return report
