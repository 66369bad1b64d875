"""A folder's report, with what the papers say about its runs."""

from pathlib import Path

import polars as pl

from nlusift.metrics.scores import score
from nlusift.papers.averages import average_tables
from nlusift.papers.errors import example_tables, overlap_tables
from nlusift.papers.layout import papers_layout
from nlusift.papers.paper import Paper, paper_for, papers
from nlusift.papers.verdicts import judge
from nlusift.report.estimates import Estimate, estimate
from nlusift.report.groups import group_runs
from nlusift.report.runs import Run, read_runs
from nlusift.report.sweep import Report, write_report


def analyse(folder: Path, out: Path | None = None) -> Report:
    """The report of the records under a folder. Nothing is written."""
    runs = read_runs(folder)
    own = papers().get(runs.table or "")
    if own and own.subsets:
        runs.finished = [_with_subsets(run, own) for run in runs.finished]
    groups = group_runs(runs.finished)
    paper_of = {group: paper for group in groups if (paper := paper_for(group, runs.table))}
    estimates = estimate(groups, {claim.against for paper in paper_of.values() for claim in paper.claims})
    for row in estimates:
        if paper := paper_of.get(row.group):
            _set_figure(row, paper)
            if row.figure is not None:
                runs.notes += [f"Paper: {paper.source}.", *paper.notes]
    runs.notes = list(dict.fromkeys(runs.notes))
    return Report(
        runs,
        groups,
        estimates,
        verdicts=list(judge(estimates, paper_of, own)),
        opening=list(papers_layout(own, estimates)) if own else [],
        averages=list(average_tables(runs.table, groups)),
        overlaps=list(overlap_tables(own.overlaps, groups)) if own else [],
        examples=list(example_tables(own.overlaps, groups)) if own else [],
        out=out,
    )


def report_sweep(folder: Path, out: Path | None = None) -> Report:
    """Write `summary.csv` and `report.{md,tex,html}` into `out`, or else beside the records."""
    report = analyse(folder, out or folder)
    write_report(report, out or folder)
    return report


def _set_figure(row: Estimate, paper: Paper) -> None:
    figures = paper.figures_of(row.group)
    row.stand_in = not paper.is_exact(row.group)
    row.figure = figures.values.get(row.test_set, {}).get(row.metric)
    if row.figure is not None and figures.significant is not None:
        row.figure_significant = row.test_set in figures.significant


def _with_subsets(run: Run, paper: Paper) -> Run:
    metrics, counts = dict(run.record.metrics), dict(run.counts)
    for name, subset in paper.subsets.items():
        if subset.of in counts and len(rows := counts[subset.of].filter(pl.col("domain").is_in(subset.domains))):
            counts[name], metrics[name] = rows, {metric: score(metric, rows) for metric in metrics[subset.of]}
    return Run(run.record.model_copy(update={"metrics": metrics}), counts)
