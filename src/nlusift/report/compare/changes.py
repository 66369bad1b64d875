"""The tables of a comparison: the whole, each intent and slot type, and the rows that were fixed and broken."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import polars as pl

from nlusift.data.utterance import Utterance
from nlusift.metrics.breakdown import ClassScore, by_slot_type
from nlusift.metrics.comparable import slot_label
from nlusift.metrics.gate import Judgement
from nlusift.metrics.scores import score
from nlusift.report.compare.sides import Side
from nlusift.report.document import Line, Table

_LISTED_ROWS = 200
_ERRORS = {"intent": "intent_right", "intent or slots": "sentence_right"}


def whole_table(old: pl.DataFrame, new: pl.DataFrame, metrics: Sequence[str]) -> Table:
    lines = [Line([metric, *_shift(score(metric, old), score(metric, new))]) for metric in metrics]
    return Table("The whole", ["metric, in %", "old", "new", "change"], lines)


def overlap_table(old: pl.DataFrame, new: pl.DataFrame, *, slots: bool) -> Table:
    """The errors that both make, over those that either makes (Shen et al., section 4.3)."""
    lines = []
    for kind in list(_ERRORS)[: 2 if slots else 1]:
        a, b = errors(old, kind), errors(new, kind)
        lines.append(Line([kind, *(str(len(rows)) for rows in (a, b, a - b, b - a, a & b)), share(a & b, a | b)]))
    header = ["wrong in", "A (old)", "B (new)", "A only", "B only", "both", "both / either"]
    return Table("Overlap of errors", header, lines)


def errors(counts: pl.DataFrame, kind: str) -> set[int]:
    return set((counts[_ERRORS[kind]] == 0).arg_true())


def share(part: set[int], whole: set[int]) -> str:
    return f"{len(part) / len(whole):.1%} of {len(whole):,}" if whole else "none"


def intents_table(judgement: Judgement, verdicts: Mapping[str, str]) -> Table:
    ordered = sorted(judgement.intents.items(), key=lambda item: (item[0] not in verdicts, -item[1].drop))
    lines = [
        Line(
            [
                name,
                verdicts.get(name, ""),
                str(own.rows),
                *_shift(own.old_right / own.rows, own.new_right / own.rows),
                str(own.broken),
                str(own.fixed),
            ],
            heading=name in verdicts,
        )
        for name, own in ordered
    ]
    header = ["intent", "verdict", "rows", "old", "new", "change", "broken", "fixed"]
    return Table("Rows right by intent, in %, greatest loss first", header, lines, text_columns=2)


def slots_table(old: Side, new: Side) -> Table:
    before, after = (by_slot_type(side.gold, side.predicted) for side in (old, new))
    absent = ClassScore(0, 0, 0)
    pairs = {name: (before.get(name, absent), after.get(name, absent)) for name in sorted(before | after)}
    lines = [
        Line([name, str(max(a.gold, b.gold)), *_shift(a.f1, b.f1)])
        for name, (a, b) in sorted(pairs.items(), key=lambda item: item[1][1].f1 - item[1][0].f1)
    ]
    return Table("F1 by slot type, in %, greatest loss first", ["slot type", "gold", "old", "new", "change"], lines)


def row_tables(old: Side, new: Side, first: Collection[str], *, slots: bool) -> Iterator[Table]:
    """The rows of the intents in `first` lead. A row whose intent both get right may have changed in its slots."""
    before, after = (errors(side.counts, "intent") for side in (old, new))
    broken, fixed = after - before, before - after
    if slots:
        a, b = (errors(side.counts, "intent or slots") - before - after for side in (old, new))
        broken, fixed = broken | (b - a), fixed | (a - b)
    for title, rows in [("Broken", broken), ("Fixed", fixed)]:
        ordered = sorted(rows, key=lambda row: (old.gold[row].intent not in first, old.gold[row].intent or "", row))
        lines = []
        for row in ordered[:_LISTED_ROWS]:
            readings = [old.gold[row], old.predicted[row], new.predicted[row]]
            labels = intent_names(readings) if row in before | after else disputed_slots(readings)
            lines.append(Line([old.gold[row].text, *labels]))
        if lines:
            yield Table(f"{title} rows: {_count(len(lines), len(rows))}", ["utterance", "gold", "old", "new"], lines, 4)


def changed_answers(old: Sequence[Utterance], new: Sequence[Utterance]) -> Table:
    changed = [Line([a.text, *intent_names([a, b])]) for a, b in zip(old, new, strict=True) if a.intent != b.intent]
    lines = changed[:_LISTED_ROWS]
    return Table(f"Changed answers: {_count(len(lines), len(changed))}", ["utterance", "old", "new"], lines, 3)


def intent_names(readings: Sequence[Utterance]) -> list[str]:
    return [
        f"{row.intent or 'no intent'} (rejected)"
        if row.extra.get("out_of_scope") is True
        else row.intent or "no intent"
        for row in readings
    ]


def disputed_slots(readings: Sequence[Utterance]) -> list[str]:
    """Each reading's slots, less those that all of them have."""
    slots = [
        {(slot_label(s), s.start, s.end): f"{slot_label(s)}: {row.value(s)}" for s in row.slots} for row in readings
    ]
    disputed = ([text for slot, text in own.items() if not all(slot in other for other in slots)] for own in slots)
    return ["; ".join(own) or "no slot there" for own in disputed]


def _shift(old: float, new: float) -> list[str]:
    return [f"{100 * old:.1f}", f"{100 * new:.1f}", f"{100 * (new - old):+.1f}" if new != old else "0"]


def _count(listed: int, rows: int) -> str:
    return f"{rows:,}" if listed == rows else f"the first {listed:,} of {rows:,}"
