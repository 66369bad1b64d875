"""Tables in Markdown documents, kept equal to the published records.

`<!-- table: sparseemb-table2/cpu -->` and `<!-- /table -->`, each on a line of its own, enclose one.
To refresh them all, and the published `summary.csv` files: `python -m nlusift.report.docs README.md docs/*.md`.
"""

import re
import sys
from pathlib import Path

from nlusift.data.atomic import atomic
from nlusift.data.resources import EXPERIMENTS
from nlusift.errors import UserError
from nlusift.report.sweep import analyse

_OPENING = re.compile(r"^<!-- table\b", re.MULTILINE)
_TABLE = re.compile(
    r"^(?P<opening><!-- table: (?P<table>[\w-]+)/(?P<scale>\w+)"
    r"(?P<parts>(?: (?:scores|differences|averages|pruning|verdicts))*) -->\n)"
    r"(?:(?!<!-- table\b).*\n)*?<!-- /table -->$",
    re.MULTILINE,
)


def refreshed(path: Path, experiments: Path = EXPERIMENTS) -> str:
    """A document's text, with each of its tables as the records have it."""

    def table(marker: re.Match[str]) -> str:
        report = analyse(experiments / marker["table"] / "results" / marker["scale"])
        document = report.brief(marker["parts"].split() or ["scores", "verdicts"])
        return f"{marker['opening']}\n{document.markdown()}\n<!-- /table -->"

    text = path.read_text(encoding="utf-8")
    fresh, tables = _TABLE.subn(table, text)
    if tables != len(_OPENING.findall(text)):
        raise UserError(f"{path}: write each marker as <!-- table: TABLE/SCALE -->, and close it with <!-- /table -->.")
    return fresh


def refresh(path: Path, experiments: Path = EXPERIMENTS) -> None:
    text = refreshed(path, experiments)
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    try:
        for name in sys.argv[1:]:
            refresh(Path(name))
        for summary in EXPERIMENTS.glob("*/results/*/summary.csv"):
            analyse(summary.parent).write_summary(summary)
    except UserError as error:
        sys.exit(str(error))
