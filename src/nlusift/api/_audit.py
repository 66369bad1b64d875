"""`nlusift audit`."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from nlusift.api._picks import as_typed, merge_command
from nlusift.data.formats import Columns, Files, one_role_each, read_utterances, write_csv
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.merge.settled import read_settled
from nlusift.models.settings import FrozenSettings, RuntimeSettings
from nlusift.outputs import OutputFolder
from nlusift.quality.findings import Finding
from nlusift.review import write_audit_page
from nlusift.settings import checked

if TYPE_CHECKING:
    from nlusift.quality.audit import Audit

_PAGE, _ROWS_FILE = "index.html", "rows.csv"
_MOST_ROWS = 100_000
_FINDINGS_SHOWN = 10


@dataclass(frozen=True)
class Audited:
    rows: pl.DataFrame
    """As in `rows.csv`."""
    findings: list[Finding]
    page: Path
    next_step: str

    def __repr__(self) -> str:
        worst = [f"  {each.kind}: {each.evidence} {each.fix}" for each in self.findings[:_FINDINGS_SHOWN]]
        return "\n".join([_summary(len(self.rows), self.findings), *worst, self.next_step])


@checked
def audit(
    *,
    train: Files,
    out: Path,
    test: Files | None = None,
    valid: Files | None = None,
    encoder: str = "auto",
    columns: Columns | None = None,
    runtime: RuntimeSettings | None = None,
) -> Audited:
    """Say what is wrong with a training set, worst first, each finding with its evidence and a fix.

    train=FILES         the training rows: files, folders or a Rasa project
    out=DIR             gets index.html, in which to settle the findings, and rows.csv, with every row's label quality
    test= valid=        rows that must not be among the training rows
    encoder=            a sentence encoder's name or folder; by default one for the rows' language
    columns.text=NAME   where the columns have unusual names; also .intent, .domain and .slots
    runtime.device=cpu  also .threads

    Example: nlusift audit train=data/nlu.yml out=outputs/audit
    """
    named = {"train": train, "test": test, "valid": valid}
    paths = one_role_each({role: files for role, files in named.items() if files is not None})
    folder, columns = OutputFolder(out, "audit", (_PAGE, _ROWS_FILE)), columns or Columns()
    folder.check(path for some in paths.values() for path in some)
    rows = read_utterances(paths["train"], columns)
    others = [*paths.get("test", ()), *paths.get("valid", ())]
    held_out = read_utterances(others, columns, labelled=False) if others else []
    if len(rows) > _MOST_ROWS:
        raise UserError(f"train= has {len(rows):,} rows, and an audit takes {_MOST_ROWS:,} at most. Audit it in parts.")

    from nlusift.quality.audit import audit as find

    model = FrozenSettings(name="frozen", encoder=encoder).load_encoder(rows, runtime or RuntimeSettings())
    confirmed = [row for row in read_settled(paths["train"]) if row.extra.get("answer") == "kept"]
    found = find(rows, model.embed([row.text for row in rows]), held_out, confirmed)
    table, notes = _table(rows, found), [_summary(len(rows), found.findings)]
    with folder.writing() as draft:
        write_csv(table, draft / _ROWS_FILE)
        write_audit_page(draft / _PAGE, rows, found.quality, found.findings, notes=notes, merge_into=as_typed(train))
    if found.findings:
        merge = merge_command(as_typed(train), "audit.answers.jsonl")
        next_step = f"Next: open {out / _PAGE}, settle the findings and save the answers. Then: {merge}"
    else:
        select = shlex.join(["nlusift", "select", f"train={as_typed(train)}"])
        next_step = f"Every row's score is in {out / _ROWS_FILE}. Next: {select} pool=LOGS n=100 out=picks.csv"
    return Audited(table, found.findings, out / _PAGE, next_step)


def _table(rows: Sequence[Utterance], found: "Audit") -> pl.DataFrame:
    of_row: list[list[Finding]] = [[] for _ in rows]
    for finding in found.findings:
        for index in finding.rows:
            of_row[index].append(finding)
    texts = {
        "suggested": found.suggested,
        "issues": [";".join(each.kind for each in findings) or None for findings in of_row],
        "evidence": [" ".join(f"{each.evidence} {each.fix}" for each in findings) or None for findings in of_row],
    }
    return pl.DataFrame(
        {
            "row": range(1, len(rows) + 1),
            "text": [row.text for row in rows],
            "intent": [row.intent for row in rows],
            "label_quality": found.quality.round(6),
            **{name: pl.Series(values, dtype=pl.String) for name, values in texts.items()},
        }
    )


def _summary(rows: int, findings: Sequence[Finding]) -> str:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(each.kind for each in findings).items())
    return f"Findings in {rows:,} rows: {kinds or 'none'}."
