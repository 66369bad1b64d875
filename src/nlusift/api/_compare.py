"""`nlusift compare`."""

import logging
from pathlib import Path

from pydantic import NonNegativeInt

from nlusift.atomic import atomic
from nlusift.errors import UserError
from nlusift.outputs import guard
from nlusift.report.compare import compare_runs
from nlusift.report.document import Document
from nlusift.settings import checked

logger = logging.getLogger(__name__)


@checked
def compare(
    a: Path, b: Path, *, out: Path | None = None, test_set: str = "test", samples: NonNegativeInt = 3
) -> Document:
    """Set two runs' errors side by side: their overlap, the words behind them, and samples.

    a b        two runs' folders, tested on the same utterances
    test_set=  which of their test sets (default: test)
    samples=   how many utterances to show of each kind of error (default: 3)
    out=       the Markdown file to write (default: outputs/compare/A-vs-B-TEST_SET.md)

    Example: nlusift compare outputs/unpruned outputs/pruned samples=10 out=errors.md
    """
    out = out or Path("outputs", "compare", f"{a.resolve().name}-vs-{b.resolve().name}-{test_set}.md")
    if out.suffix.lower() != ".md":
        raise UserError(f"out={out}: the comparison is written as Markdown, so name a .md file. Nothing was written.")
    guard(out)
    document = compare_runs(a, b, test_set, samples)
    with atomic(out) as draft:
        draft.write_text(document.markdown(titled=True), encoding="utf-8")
    logger.info("Wrote %s", out)
    return document
