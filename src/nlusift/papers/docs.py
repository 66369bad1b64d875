"""Tables and plots in Markdown documents, kept equal to the published records.

`<!-- table: sparseemb-table2/cpu -->` and `<!-- /table -->`, each on a line of its own, enclose a table.
`quotes` says how prose ties a figure to a cell.
An image `plots/TABLE-SCALE.svg` holds that table's curves, for the metrics that all its cells have.
To refresh them all, and the published `summary.csv` files: `python -m nlusift.papers.docs README.md docs/*.md`.
"""

import functools
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from nlusift.atomic import atomic
from nlusift.config.resources import EXPERIMENTS
from nlusift.errors import UserError
from nlusift.papers.analysis import analyse
from nlusift.papers.quotes import QUOTE, quoted
from nlusift.report.charts import AGAINST_VOCABULARY, GAIN, Chart
from nlusift.report.drawing import draw_together
from nlusift.report.tables import gather
from nlusift.settings import suggest

_OPENING = re.compile(r"^<!-- table\b", re.MULTILINE)
_TABLE = re.compile(
    r"^(?P<opening><!-- table: (?P<table>[\w-]+)/(?P<scale>\w+)"
    r"(?P<parts>(?: (?:paper|scores|differences|averages|overlaps|pruning|mining|verdicts|claims|cost))*) -->\n)"
    r"(?:(?!<!-- table\b).*\n)*?<!-- /table -->$",
    re.MULTILINE,
)
_PLOT = re.compile(r"!\[[^\]]*\]\((?P<file>[\w/]*plots/(?P<table>[\w-]+)-(?P<scale>\w+)\.svg)\)")


def refreshed(path: Path, experiments: Path = EXPERIMENTS) -> str:
    """A document's text, with each of its tables and quoted figures as the records have it."""
    report = functools.cache(lambda table, scale: analyse(experiments / table / "results" / scale))

    def figure(quote: re.Match[str]) -> str:
        parts = report(quote["table"], quote["scale"]).parts()
        if quote["part"] not in parts:
            raise UserError(f"{path}: {quote[0]} names no part of a report; {suggest(quote['part'], parts)}")
        return quoted(quote, parts[quote["part"]])

    def table(marker: re.Match[str]) -> str:
        document = report(marker["table"], marker["scale"]).brief(marker["parts"].split() or ["scores", "verdicts"])
        return f"{marker['opening']}\n{document.markdown()}\n<!-- /table -->"

    text = path.read_text(encoding="utf-8")
    fresh, tables = _TABLE.subn(table, text)
    if tables != len(_OPENING.findall(text)):
        raise UserError(f"{path}: write each marker as <!-- table: TABLE/SCALE -->, and close it with <!-- /table -->.")
    return QUOTE.sub(figure, fresh)


def stale_plots(path: Path, experiments: Path = EXPERIMENTS) -> Iterator[tuple[Path, list[Chart]]]:
    """A picture carries a hash of what it shows, since its bytes change with matplotlib's version."""
    for image in _PLOT.finditer(path.read_text(encoding="utf-8")):
        charts = analyse(experiments / image["table"] / "results" / image["scale"]).charts
        curves = [chart for chart in charts if chart.section in (GAIN, AGAINST_VOCABULARY) and chart.test_set == "test"]
        if not curves:
            raise UserError(f"{path}: {image['table']} has no curves against budget or vocabulary to plot.")
        by_metric = gather(curves, lambda chart: chart.y_label).values()
        curves = [chart for row in by_metric if len(row) == max(map(len, by_metric)) for chart in row]
        if not ((file := path.parent / image["file"]).exists() and _digest(curves).encode() in file.read_bytes()):
            yield file, curves


def _digest(charts: list[Chart]) -> str:
    return hashlib.sha256(repr(charts).encode()).hexdigest()


def refresh(path: Path, experiments: Path = EXPERIMENTS) -> None:
    text = refreshed(path, experiments)
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")
    for file, charts in stale_plots(path, experiments):
        with atomic(file) as draft:
            draft.write_bytes(draw_together(charts, _digest(charts)))


if __name__ == "__main__":
    try:
        for name in sys.argv[1:]:
            refresh(Path(name))
        for summary in EXPERIMENTS.glob("*/results/*/summary.csv"):
            analyse(summary.parent).write_summary(summary)
    except UserError as error:
        sys.exit(str(error))
