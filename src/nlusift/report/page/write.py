"""A run's page, or an explanation's."""

from pathlib import Path

from nlusift.pages import write_html
from nlusift.report.page.content import content
from nlusift.runs.record import Record, Sweep

_HERE = Path(__file__).parent


def write_page(folder: Path) -> Path:
    """Write the folder's `index.html` from whichever of a run's files it holds."""
    record = Record.read(folder) if (folder / Record.FILE).exists() else None
    write_html(
        folder / "index.html",
        _HERE / "page.html",
        [_HERE / "page.css", _HERE / "page.js"],
        content(folder, record),
        name=folder.resolve().name,
        record=record,
        report="../report.html" if record and (folder.resolve().parent / Sweep.FILE).is_file() else None,
    )
    return folder / "index.html"
