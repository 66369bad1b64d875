"""The page's frame, with its style, script and content inside it."""

import base64
import hashlib
from pathlib import Path

import jinja2

from nlusift.atomic import atomic
from nlusift.report.page.content import content
from nlusift.runs.record import Record

_HERE = Path(__file__).parent


def write_page(folder: Path) -> Path:
    """Write the folder's `index.html` from whichever of a run's files it holds."""
    record = Record.read(folder) if (folder / Record.FILE).exists() else None
    frame, style, script = ((_HERE / f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js"))
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(frame)
    template.environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = template.render(
        name=folder.resolve().name,
        record=record,
        content=content(folder, record),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic(folder / "index.html") as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return folder / "index.html"
