"""A comparison, and the gate's verdict on it."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from rich.console import Group
from rich.text import Text

from nlusift.data.label_notes import first_few
from nlusift.errors import UserError
from nlusift.metrics.comparable import outside, rejected
from nlusift.metrics.confidence import confidence_metrics
from nlusift.metrics.gate import JUDGED_LOSS, WHOLE_LEVEL, Judgement, judge, sign_test
from nlusift.metrics.lining_up import matched
from nlusift.metrics.scores import applicable_to, score
from nlusift.report.compare import changes
from nlusift.report.compare.sides import Side, Source, vanished
from nlusift.report.compare.words import word_notes, word_tables
from nlusift.report.document import Document, Line
from nlusift.report.runs import job_name
from nlusift.runs.packed import Result
from nlusift.settings import suggest

_PRINTED_LINES = 8


@dataclass(frozen=True)
class Comparison(Document):
    """`problems` are the reasons why the gate failed."""

    out: Path | None = None
    next_step: str = ""

    @property
    def failed(self) -> bool:
        return bool(self.problems)

    def __rich__(self) -> Group:
        tables = [
            replace(table, lines=[*table.lines[:_PRINTED_LINES], Line([f"and {more:,} more"])])
            if (more := len(table.lines) - _PRINTED_LINES) > 0
            else table
            for table in self.tables
        ]
        notes = [*self.notes, *([f"The whole comparison is in {self.out}."] if self.out else [])]
        whole = Document("", tables, notes=notes).__rich__()
        # The verdict comes last, where a terminal leaves it in view.
        verdict = Document(
            f"{self.title}.", [], problems=self.problems, notes=[self.next_step] if self.next_step else []
        )
        return Group(whole, Text(), verdict.__rich__())


def compare_sides(
    old: Side, new: Side, *, max_drop: float | None, must_pass: Side | None, samples: int, notes: Sequence[str]
) -> Comparison:
    """`must_pass` is the new model on the rows that it must get right."""
    metrics = applicable_to(old.gold, [*old.predicted, *new.predicted])
    metrics += [metric for metric in confidence_metrics(old.counts) if metric in confidence_metrics(new.counts)]
    slots = "slot_f1" in metrics
    judgement = judge([row.intent or "" for row in old.gold], old.right, new.right, max_drop or 0.0)
    gone = vanished(old, new)
    verdicts = dict.fromkeys(judgement.worse, "worse") | dict.fromkeys(judgement.emptied, "lost all its rows")
    verdicts |= dict.fromkeys(gone, "vanished")
    losses = [
        *(f"The intent {name} has vanished: the new model no longer gives it." for name in gone),
        *_whole_losses(judgement, old.counts, new.counts, max_drop or 0.0, slots=slots),
        *_intent_losses(judgement, gone),
    ]
    tables = [changes.whole_table(old.counts, new.counts, metrics), changes.intents_table(judgement, verdicts)]
    if slots:
        tables.append(changes.slots_table(old, new))
    tables += changes.row_tables(old, new, verdicts, slots=slots)
    tables += [changes.overlap_table(old.counts, new.counts, slots=slots), *word_tables(old, new, samples, slots=slots)]

    remarks = [*(losses if max_drop is None else ()), *notes]
    if too_few := [name for name in judgement.too_few if name not in gone]:
        points = 100 * max(JUDGED_LOSS, max_drop or 0)
        remarks.append(
            f"Too few rows to judge, since a loss of {points:.0f} points could be chance: {', '.join(too_few)}. "
            "Give them more test rows."
        )
    remarks += [_identity(side.name, side.source) for side in (old, new)] + word_notes(old, new)
    remarks += dict.fromkeys(note for side in (old, new) if side.source.record for note in side.source.record.notes)
    problems = [*([] if max_drop is None else losses), *(_must_pass_failures(must_pass) if must_pass else ())]
    gated = max_drop is not None or must_pass is not None
    ships = new.source.record is not None and not problems and not losses
    next_step = f"Next: nlusift export checkpoint={shlex.quote(str(new.source.path))} out=shipped" if ships else ""
    title = _title(judgement, problems, gated=gated)
    return Comparison(title, tables, problems=problems, notes=remarks, next_step=next_step)


def compare_counts(old: Result, new: Result, test_set: str, max_drop: float | None) -> Comparison:
    """Committed records say which rows were right, and hold no texts or labels."""
    before, after = (_counts_on(result, test_set) for result in (old, new))
    if len(before) != len(after) or len({side.record.data_hashes.get(test_set) for side in (old, new)}) > 1:
        raise UserError("The two jobs were tested on different utterances, so their errors cannot be paired.")
    metrics = [metric for metric in old.record.metrics[test_set] if metric in new.record.metrics[test_set]]
    slots = "slot_f1" in metrics
    judgement = judge([""] * len(before), list(before["intent_right"]), list(after["intent_right"]), max_drop or 0.0)
    losses = list(_whole_losses(judgement, before, after, max_drop or 0.0, slots=slots))
    notes = [f"{name} is {job_name(side.record.cell, side.record.seed)}." for name, side in [("A", old), ("B", new)]]
    notes += ["A record holds no texts or labels, so only the whole is compared. Run the jobs to see their rows."]
    problems = [] if max_drop is None else losses
    return Comparison(
        _title(judgement, problems, gated=max_drop is not None),
        [changes.whole_table(before, after, metrics), changes.overlap_table(before, after, slots=slots)],
        problems=problems,
        notes=[*([] if problems else losses), *notes, *dict.fromkeys([*old.record.notes, *new.record.notes])],
    )


def compare_answers(old: Source, new: Source) -> Comparison:
    """Without gold labels, nothing is known but where two models disagree."""
    pairs = [(a, b) for a, b in zip(old.predicted, matched(old.predicted, new.predicted), strict=True) if b]
    if not pairs:
        raise UserError(f"{old.path} and {new.path} have answered no utterance in common. Give gold=FILE.")
    changed = sum(a.intent != b.intent for a, b in pairs)
    return Comparison(
        f"The intent has changed in {changed:,} of {len(pairs):,} utterances",
        [changes.changed_answers(*zip(*pairs, strict=True))],
        notes=["Give gold=FILE to learn which model is right."],
    )


def _title(judgement: Judgement, problems: Sequence[str], *, gated: bool) -> str:
    whole = judgement.whole
    verdict = f"The gate {'failed' if problems else 'passed'}. " if gated else ""
    return (
        f"{verdict}Intent accuracy went from {whole.old_right / whole.rows:.1%} to {whole.new_right / whole.rows:.1%} "
        f"on {whole.rows:,} utterances: {whole.fixed:,} fixed, {whole.broken:,} broken"
    )


def _whole_losses(
    judgement: Judgement, old: pl.DataFrame, new: pl.DataFrame, max_drop: float, *, slots: bool
) -> Iterator[str]:
    if judgement.whole_is_worse:
        yield f"The whole is worse beyond chance: intent accuracy fell by {100 * judgement.whole.drop:.1f} points."
    if slots and (drop := score("slot_f1", old) - score("slot_f1", new)) > max_drop:
        before, after = (side["slots_gold"] + side["slots_predicted"] - 2 * side["slots_right"] for side in (old, new))
        if sign_test(int((after > before).sum()), int((after < before).sum())) <= WHOLE_LEVEL:
            yield f"The slots are worse beyond chance: slot F1 fell by {100 * drop:.1f} points."


def _intent_losses(judgement: Judgement, gone: Sequence[str]) -> Iterator[str]:
    for name, own in judgement.intents.items():
        figures = f"{own.new_right} of its {own.rows} rows are right, where {own.old_right} were"
        if name in judgement.emptied and name not in gone:
            yield f"The intent {name} has lost all its rows: {figures}."
        elif name in judgement.worse and name not in gone:
            yield f"The intent {name} is worse beyond chance: {figures}."


def _must_pass_failures(side: Side) -> Iterator[str]:
    """A row must not be rejected as out of scope, and if it marks slots they must be right too."""
    failures = []
    for truth, guess, counts in zip(side.gold, side.predicted, side.counts.iter_rows(named=True), strict=True):
        misread = not counts["intent_right"] or rejected(guess) != outside(truth)
        if misread or not counts["sentence_right"]:
            wanted, given = (changes.intent_names if misread else changes.disputed_slots)([truth, guess])
            failures.append(f'"{truth.text}" should be {wanted} but is {given}')
    if failures:
        yield f"Must-pass utterances fail ({len(failures):,} of {len(side.gold):,}): {first_few(failures, '; ')}."


def _counts_on(result: Result, test_set: str) -> pl.DataFrame:
    if result.counts is None or "intent_acc" not in result.record.metrics.get(test_set, {}):
        known = [name for name, metrics in result.record.metrics.items() if "intent_acc" in metrics]
        way_out = suggest(test_set, known) if known else "it tested no model."
        raise UserError(f"{job_name(result.record.cell, result.record.seed)} has no test set {test_set}; {way_out}")
    return result.counts.filter(pl.col("test_set") == test_set)


def _identity(name: str, source: Source) -> str:
    job = f" ({job_name(source.record.cell, source.record.seed)})" if source.record else ""
    return f"{name}, the {'old' if name == 'A' else 'new'} model, is {source.path}{job}."
