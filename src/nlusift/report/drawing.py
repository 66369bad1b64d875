"""Charts as SVG."""

import io
import math
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nlusift.report.charts import Chart

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "nlusift",  # the same chart gives the same bytes
    "text.parse_math": False,  # a `$` in a user's name is a dollar sign
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
}
_MARKS: dict[str, dict[str, Any]] = {
    "seeds": {"fmt": "o", "color": "tab:blue", "alpha": 0.45, "markersize": 5},
    "mean": {"fmt": "|", "color": "black", "markersize": 13, "markeredgewidth": 1.8},
    "paper": {"fmt": "D", "color": "black", "markerfacecolor": "none"},
    "arm": {"fmt": "o-", "markersize": 4, "elinewidth": 0.8, "capsize": 3},
}


def draw(chart: Chart) -> bytes:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(4.4, 0.3 + 0.26 * len(chart.names) if chart.names else 2.8))
        _plot(chart, axes := figure.add_subplot(), _colours([chart]))
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, columnspacing=1)
        return _svg(figure)


def draw_together(charts: Sequence[Chart], description: str) -> bytes:
    """Charts of the same series, in rows of up to four under one legend."""
    rows, columns = math.ceil(len(charts) / 4), min(len(charts), 4)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(2.7 * columns, 0.4 + 2.6 * rows), layout="constrained")
        for place, chart in enumerate(charts, 1):
            _plot(chart, axes := figure.add_subplot(rows, columns, place), _colours(charts))
            axes.set_title(chart.title, fontsize="medium")
        marks = {
            name: mark for axes in figure.axes for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(marks.values(), marks, loc="outside upper center", ncols=6)
        return _svg(figure, description)


def _colours(charts: Sequence[Chart]) -> dict[str, dict[str, Any]]:
    """An arm has one colour in all the charts, whichever of them lack it."""
    arms = dict.fromkeys(series.label for chart in charts for series in chart.series if series.style == "arm")
    return {label: {"color": f"C{number}"} for number, label in enumerate(arms)}


def _plot(chart: Chart, axes: Axes, colours: dict[str, dict[str, Any]]) -> None:
    for series in (series for series in chart.series if series.points):
        x, y, error = zip(*series.points, strict=True)
        bars = error if any(error) else None
        placed: dict[str, Any] = {"x": y, "y": x, "xerr": bars} if chart.names else {"x": x, "y": y, "yerr": bars}
        axes.errorbar(**placed, **_MARKS[series.style] | colours.get(series.label, {}), label=series.label)
    axes.locator_params(axis="x", nbins=6)
    if chart.names:
        axes.set_yticks(range(len(chart.names)), chart.names)
        axes.set(xlabel=chart.y_label, ylim=(len(chart.names) - 0.5, -0.5))
        axes.grid(axis="y", color="0.92")
    else:
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if chart.log_x:
        ticks = sorted({x for series in chart.series for x, _, _ in series.points})
        axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
    if chart.level is not None:
        (axes.axvline if chart.names else axes.axhline)(chart.level, color="0.6", linewidth=0.8, zorder=0)


def _svg(figure: Figure, description: str | None = None) -> bytes:
    picture, metadata = io.BytesIO(), {"Date": None, "Creator": None, "Description": description}
    figure.savefig(picture, format="svg", bbox_inches="tight", metadata=metadata)
    return picture.getvalue()
