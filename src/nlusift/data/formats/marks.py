"""What a missing label means: nobody has given it, or the source says that there is none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from nlusift.data.utterance import Slot, Utterance

PLACEHOLDERS = frozenset(
    {"-1", "-1.0", "-100", "nlu_fallback", "unlabeled", "unlabelled", "tbd", "?", "??", "???", "nan", "#n/a", "<na>"}
)
"""What tools and people write, in any letter case, where they have no label."""

RAW_INTENT = "raw_intent"
"""The field that keeps what stood in the intent's place and is no label: a placeholder, or a logged guess."""

GUESS = "pick_predicted"
"""The field in which a pick has the model's intent."""

REVIEW = "review"
"""The field that says why a labelling tool's task has no intent: `skipped` or `disputed`."""

SPLIT = "split"
"""The field in which a file that holds several splits says `train`, `valid` or `test`."""
SPLITS = {"train": "train", "test": "test"} | dict.fromkeys(("val", "valid", "validation", "dev"), "valid")

UNPLACED = "unplaced_slots"
"""The field that keeps slots which were given by a value that the text lacks."""

NO_INTENT, SLOTS_MARKED = FIELDS = ("no_intent", "slots_marked")
"""The fields by which a file says `no_intent: true`, and `slots_marked: false` among rows that are marked."""


def split_of(row: Utterance) -> str | None:
    """`train`, `valid` or `test`, if the row's own file says which it is. Azure's name for the field is `dataset`."""
    return SPLITS.get(str(row.extra.get(SPLIT, row.extra.get("dataset"))).strip().lower())


def is_placeholder(label: str | None) -> bool:
    return label is not None and label.lower() in PLACEHOLDERS


def without_placeholders(batch: pl.DataFrame) -> pl.DataFrame:
    """A batch of labels, with null for each placeholder."""
    found = {name: [label for label in batch[name].unique() if is_placeholder(label)] for name in ("intent", "domain")}
    return batch.with_columns(pl.col(name).replace(labels, None) for name, labels in found.items() if labels)


def settled(row: Utterance, *, marks_slots: bool) -> Utterance:
    """A row as its format read it, without placeholders or spaces at its slots' edges, and with its gaps explained.

    In a source that marks slots, a labelled row without any has none. An unlabelled row was not looked at.
    """
    for name in ("intent", "domain"):
        if is_placeholder(label := getattr(row, name)):
            cleared: dict[str, Any] = {name: None, "extra": {**row.extra, f"raw_{name}": label}}
            row = replace(row, **cleared)
    if NO_INTENT in row.extra or SLOTS_MARKED in row.extra:
        said = {name: str(row.extra.get(name)).lower() for name in FIELDS}
        marks_slots = marks_slots and said[SLOTS_MARKED] != "false"
        row = replace(
            row,
            extra={name: value for name, value in row.extra.items() if said.get(name) not in ("true", "false")},
            no_intent=row.intent is None and said[NO_INTENT] == "true",
            no_slots=row.no_slots and said[SLOTS_MARKED] != "false",
        )
    if marks_slots and row.intent_marked and not row.slots_marked and UNPLACED not in row.extra:
        row = replace(row, no_slots=True)
    if row.slots and any((value := row.value(slot)) != value.strip() for slot in row.slots):
        row = replace(
            row, slots=tuple(_trimmed(slot, row.value(slot)) for slot in row.slots if row.value(slot).strip())
        )
    return row


def _trimmed(slot: Slot, value: str) -> Slot:
    return replace(slot, start=slot.end - len(value.lstrip()), end=slot.start + len(value.rstrip()))


def with_fields(rows: Sequence[Utterance], *, implied: bool = False) -> list[Utterance]:
    """The rows with the `FIELDS` that `settled` needs. If `implied`, the format seems to mark the slots of any row."""
    mixed = any(row.slots_marked for row in rows)
    written = []
    for row in rows:
        fields = {NO_INTENT: True} if row.no_intent and row.intent is None else {}
        if not row.slots_marked and (implied or (mixed and row.intent_marked)):
            fields[SLOTS_MARKED] = False
        written.append(replace(row, extra={**row.extra, **fields}) if fields else row)
    return written
