"""A template, its style, its scripts and its data as one HTML file that can reach nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from nlusift.atomic import atomic

_HERE = Path(__file__).parent


def write_html(path: Path, template: Path, assets: Sequence[Path], content: Any, **values: Any) -> None:
    """Render a template that extends `frame.html`. `assets` are its CSS and JavaScript, which finds `content`."""
    style, script = (
        "\n".join(file.read_text(encoding="utf-8") for file in page_sources(template, assets) if file.suffix == suffix)
        for suffix in (".css", ".js")
    )
    loader = jinja2.FileSystemLoader([template.parent, _HERE])
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "default": str}
    page = environment.get_template(template.name).render(
        content=content,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace", newline="")


def page_sources(template: Path, assets: Sequence[Path]) -> list[Path]:
    """Every file that a page is made of."""
    return [_HERE / "frame.html", _HERE / "shared.css", _HERE / "shared.js", template, *assets]
