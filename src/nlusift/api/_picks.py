"""Writing a selection's picks, and the page on which people settle them."""

import contextlib
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nlusift.data.formats import Files, check_writable, write_utterances
from nlusift.data.formats.writing import TRAINING_FORMATS
from nlusift.errors import UserError
from nlusift.outputs import keeping_previous
from nlusift.review import write_picks_page, write_picks_sheet
from nlusift.selection.evidence import Evidence
from nlusift.selection.picks import with_reasons
from nlusift.selection.select import Selection

_FLAT_FORMATS = ("CSV", "xlsx", "Label Studio", "doccano")
_MOST_ROWS_A_PAGE = 20_000


def as_typed(files: Files) -> str:
    return str(files) if isinstance(files, str | Path) else ",".join(map(str, files))


def page_beside(out: Path) -> Path:
    return out.resolve().with_suffix(".html") if out.name in ("", "..") else out.with_suffix(".html")


def write_picks(found: Selection, evidence: Evidence, out: Path, notes: Sequence[str], merge_into: str) -> Path | None:
    """Returns the review page, unless there are no picks or too many to review."""
    kind, plain = check_writable(out).name, [pick.utterance for pick in found.picks]
    reasons = [{"rank": rank, **pick.reasons.record()} for rank, pick in enumerate(found.picks, 1)]
    intents = list(evidence.model.classes) if evidence.model and evidence.target == "intent" else []
    if kind in TRAINING_FORMATS and (unlabelled := sum(row.intent is None for row in plain)):
        raise UserError(
            f"{out} would be training data, but {unlabelled:,} of the picks have no intent yet. Write a .csv, .xlsx or "
            ".jsonl file, label it, and add it with `nlusift merge`. Nothing was written."
        )
    with keeping_previous(out):
        if kind in TRAINING_FORMATS:
            write_utterances([replace(row, extra={}) for row in plain], out)
        elif kind == "xlsx":
            rows = with_reasons(found.picks, as_text=True)
            write_picks_sheet(out, rows, reasons, train=evidence.train, intents=intents)
        else:
            write_utterances(with_reasons(found.picks, as_text=kind in _FLAT_FORMATS), out, choices={"intent": intents})
    if not 0 < len(plain) <= _MOST_ROWS_A_PAGE:
        return None
    page = page_beside(out)
    is_ours = page.is_file() and b".answers.jsonl" in page.read_bytes()
    with contextlib.nullcontext() if is_ours else keeping_previous(page):
        known = {"train": evidence.train, "intents": intents, "topics": found.groups}
        return write_picks_page(page, plain, reasons, notes=notes, merge_into=merge_into, **known)  # type: ignore[arg-type]


def next_step(found: Selection, out: Path, page: Path | None, merge_into: str) -> Iterator[str]:
    if page:
        merge = merge_command(merge_into, f"{page.stem}.answers.jsonl")
        yield f"Next: open {page}, settle the rows and save the answers. Then: {merge}"
    if found.picks and all(pick.utterance.intent for pick in found.picks):
        yield f"To add the picks as they are labelled: {merge_command(merge_into, str(out))}"


def merge_command(train: str, answers: str) -> str:
    return f"nlusift merge train={shlex.quote(train)} answers={shlex.quote(answers)} in_place=true"
