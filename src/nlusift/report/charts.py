"""What the plots of a report show, in percent. `drawing` turns them into pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from nlusift.report.estimates import CORPUS, RELATIVE, SIZE, VOCABULARY, Estimate
from nlusift.report.groups import BASELINE, Group
from nlusift.report.tables import distinct_names, gather, marked

GAIN, AGAINST_VOCABULARY = "Gain against budget", "Accuracy against vocabulary"

_SIZES = ("sparsity.size", "sparsity.lam", "sparsity.max_loss", "sparsity.layers", "sparsity.trim")


@dataclass(frozen=True)
class Series:
    label: str
    style: Literal["seeds", "mean", "paper", "arm"]
    points: list[tuple[float, float, float]]
    """x, y, and half the length of the error bar along y."""


@dataclass(frozen=True)
class Chart:
    section: str
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    names: tuple[str, ...] = ()
    """Where given, x counts these names, and the chart lies on its side."""
    level: float | None = None
    """A y to rule a line at."""
    log_x: bool = False
    test_set: str | None = None


def charts(estimates: Sequence[Estimate]) -> Iterator[Chart]:
    scored = [row for row in estimates if row.test_set != CORPUS]
    with_figure = [row for row in scored if row.figure is not None]
    for metric, rows in gather(with_figure, lambda row: row.metric).items():
        yield _against_paper(metric, rows)
    panels = gather(scored, lambda row: (row.group.block, row.test_set, row.metric))
    kept = {row.group: row for row in scored if row.metric in (VOCABULARY, SIZE)}
    for (block, test_set, metric), rows in panels.items():
        title = block if test_set == "test" else f"{block}, tested on {test_set}"
        if sum(len(row.by_seed) for row in rows) > 1:
            yield _seeds(title, metric, rows)
        gains = [row for row in rows if row.group.cell.budget and BASELINE in row.contrasts]
        if len({row.group.cell.budget for row in gains}) > 1:
            yield replace(_gain(title, metric, gains), test_set=test_set)
        if pruned := [(kept[row.group], row) for row in rows if row.group in kept and metric not in (VOCABULARY, SIZE)]:
            unpruned = next((100 * row.mean for row in rows if row.group.cell.arm == BASELINE), None)
            yield replace(_vocabulary(title, metric, pruned, unpruned), test_set=test_set)


def _against_paper(metric: str, rows: Sequence[Estimate]) -> Chart:
    points = [_point(i, row.mean - (row.figure or 0), row.sd) for i, row in enumerate(rows)]
    names = [
        marked(name or row.group.label, row.stand_in) for name, row in zip(distinct_names(rows), rows, strict=True)
    ]
    series = [Series("mean ± sd", "mean", points)]
    return Chart("Paper against ours", metric, "", "ours − paper's, points", series, tuple(names), level=0)


def _seeds(title: str, metric: str, rows: Sequence[Estimate]) -> Chart:
    series = [
        Series("a seed", "seeds", [_point(i, value) for i, row in enumerate(rows) for value in row.by_seed.values()]),
        Series("mean", "mean", [_point(i, row.mean) for i, row in enumerate(rows)]),
        Series("paper", "paper", [_point(i, row.figure) for i, row in enumerate(rows) if row.figure is not None]),
    ]
    names = tuple(row.group.label for row in rows)
    return Chart("Every seed", title, "", f"{metric}, %", series, names, level=0 if metric in RELATIVE else None)


def _gain(title: str, metric: str, rows: Sequence[Estimate]) -> Chart:
    series = []
    for label, members in gather(rows, lambda row: row.group.series).items():
        found = [(row.group.cell.budget or 0, row.contrasts[BASELINE].difference) for row in members]
        series.append(Series(label, "arm", [_point(budget, gain.mean, gain.margin) for budget, gain in found]))
    y_label = f"{metric} vs none, points (95%)"
    return Chart(GAIN, title, "picks", y_label, series, level=0, log_x=True)


def _vocabulary(title: str, metric: str, rows: Sequence[tuple[Estimate, Estimate]], unpruned: float | None) -> Chart:
    series = [
        Series(arm, "arm", sorted(_point(100 * kept.mean, row.mean, row.sd) for kept, row in members))
        for arm, members in gather(rows, lambda pair: _curve(pair[1].group)).items()
    ]
    published = {_point(100 * kept.figure, row.figure) for kept, row in rows if kept.figure and row.figure}
    series.append(Series("paper", "paper", sorted(published)))
    share = "size, % of the whole model" if rows[0][0].metric == SIZE else "vocabulary kept, %"
    x_label = share if unpruned is None else f"{share} (grey: unpruned)"
    return Chart(AGAINST_VOCABULARY, title, x_label, f"{metric}, % ± sd", series, level=unpruned)


def _curve(group: Group) -> str:
    """An arm is one curve across the settings that decide its size."""
    return f"{group.cell.arm} {group.variant_text(group.variant.keys() - {*group.context, *_SIZES})}".strip()


def _point(x: float, y: float, error: float | None = None) -> tuple[float, float, float]:
    return x, round(100 * y, 4), round(100 * (error or 0), 4)
