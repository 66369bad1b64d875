"""The review spreadsheet: a drop-down of intents, and slots marked in the text so that it can be edited."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nlusift.data.formats import write_utterances
from nlusift.data.formats.annotations import read_slots
from nlusift.data.labels import IntentSpellings
from nlusift.data.utterance import Utterance
from nlusift.review.page import Reasons

_FIRST = ("_predicted", "_confidence", "_reason")
"""The reasons that stand right beside the intent."""


def write_picks_sheet(
    path: Path,
    picks: Sequence[Utterance],
    reasons: Sequence[Reasons],
    *,
    train: Sequence[Utterance] = (),
    intents: Iterable[str] = (),
) -> Path:
    """Write a workbook whose `intent` column people fill in. Its last column keeps each text as it was logged."""
    spellings = IntentSpellings([*intents, *(row.intent for row in [*train, *picks])])
    choices = list(dict.fromkeys([*sorted(spellings.known), spellings.out_of_scope, "skip"]))
    write_utterances(map(_for_sheet, picks, reasons), path, choices={"intent": choices})
    return path


def _for_sheet(row: Utterance, reasons: Reasons) -> Utterance:
    ours = [name for name in row.extra if name.startswith("pick")]
    first = {name: row.extra[name] for ending in _FIRST for name in ours if name.endswith(ending)}
    others = {name: value for name, value in row.extra.items() if not (name in ours and name.endswith("_slots"))}
    slots = row.slots if row.slots_marked else read_slots(list(reasons.get("slots", ())), row.text)
    return replace(row, slots=slots, extra=first | others | {"original_text": row.text})
