"""A sweep's page: one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2

from nlusift.atomic import atomic
from nlusift.report.charts import Chart
from nlusift.report.document import WRITTEN_BY, Document
from nlusift.report.tables import gather

_TEMPLATE = Path(__file__).with_name("sweep_page.html")


def write_sweep_page(document: Document, charts: Sequence[Chart], path: Path) -> None:
    """Drawing takes most of a report's time, so a page that already shows this content is left as it is."""
    template = _TEMPLATE.read_text(encoding="utf-8")
    content = hashlib.sha256(repr((document, charts, template, version("nlusift"))).encode()).hexdigest()
    if path.exists() and content.encode() in path.read_bytes():
        return
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        document=document,
        sections=gather(charts, lambda chart: chart.section),
        picture=_picture,
        content=content,
        written_by=WRITTEN_BY,
    )
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _picture(chart: Chart) -> str:
    from nlusift.report.drawing import draw

    return "data:image/svg+xml;base64," + base64.b64encode(draw(chart)).decode()
