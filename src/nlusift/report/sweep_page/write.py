"""The page's content, from a report's document, charts and runs."""

import base64
import hashlib
import os
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nlusift.pages.render import page_sources, write_html
from nlusift.report.charts import Chart
from nlusift.report.document import WRITTEN_BY, Document
from nlusift.report.estimates import CORPUS
from nlusift.report.groups import Group
from nlusift.report.runs import Run

_HERE = Path(__file__).parent
_TEMPLATE, _ASSETS = _HERE / "sweep.html", [_HERE / "sweep.css", _HERE / "sweep.js"]


def write_sweep_page(
    document: Document, answer: str, charts: Sequence[Chart], groups: Sequence[Group], path: Path
) -> None:
    """Drawing takes most of a report's time, so a page that already shows this content is left as it is."""
    runs = [_run(group, seed, run, path.parent) for group in groups for seed, run in group.runs.items()]
    sources = [source.read_bytes() for source in page_sources(_TEMPLATE, _ASSETS)]
    digest = hashlib.sha256(repr((document, answer, charts, runs, sources, version("nlusift"))).encode()).hexdigest()
    if path.exists() and digest.encode() in path.read_bytes():
        return
    content = {
        "tables": [asdict(table) for table in [*document.opening, *document.verdicts, *document.tables]],
        "plots": list(map(_plot, charts)),
        "runs": runs,
    }
    values = {"document": document, "answer": answer, "digest": digest, "written_by": WRITTEN_BY}
    write_html(path, _TEMPLATE, _ASSETS, content, **values)


def _run(group: Group, seed: int, run: Run, out: Path) -> dict[str, Any]:
    """A run's scores on its main test set, and the way to its page if it has one."""
    sets = [name for name in run.record.metrics if name != CORPUS]
    scores = run.record.metrics["test" if "test" in sets else sets[0]] if sets else {}
    row = {"setting": group.block, "arm": group.label, "seed": seed, "scores": list(scores.items())}
    if run.folder is None or not (page := run.folder / "index.html").is_file():
        return row
    try:
        return row | {"page": quote(Path(os.path.relpath(page.resolve(), out.resolve())).as_posix())}
    except ValueError:  # on another drive
        return row | {"page": page.resolve().as_uri()}


def _plot(chart: Chart) -> dict[str, str]:
    from nlusift.report.drawing import draw

    picture = "data:image/svg+xml;base64," + base64.b64encode(draw(chart)).decode()
    return {"section": chart.section, "title": chart.title, "measure": chart.y_label, "picture": picture}
