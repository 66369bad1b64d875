"""An utterance and its labels."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Target = Literal["intent", "domain"]
"""The label that a model's class head predicts, and so the class of its word scores."""

INTENT_SEPARATOR = "#"
"""Joins the intents of an utterance that has several, as in ATIS."""

SLOT_QUALIFIERS = ("role", "group")
"""The fields of a Rasa entity that are learnt and scored with its type."""

MODEL_LABELLED = "model-labelled"
"""The mark of a row whose labels a model gave."""


@dataclass(frozen=True, slots=True)
class Slot:
    """A typed span of an utterance's text, in character offsets."""

    type: str
    start: int
    end: int
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    stray: bool = field(default=False, compare=False, repr=False, kw_only=True)
    """It was read from tags, and begins with an `I-` that continues nothing."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """A text as the user gave it, with whatever labels it has. `extra` holds the fields that pass through."""

    text: str
    intent: str | None = None
    domain: str | None = None
    slots: tuple[Slot, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    no_intent: bool = field(default=False, compare=False, kw_only=True)
    """Its source says that no intent fits. Without this, a missing intent is one that nobody has given."""
    no_slots: bool = field(default=False, compare=False, kw_only=True)
    """Its source marks slots and has none here. Without this, a row with no slots says nothing about them."""

    @property
    def intent_marked(self) -> bool:
        return self.intent is not None or self.no_intent

    @property
    def slots_marked(self) -> bool:
        return bool(self.slots) or self.no_slots

    def label(self, target: Target) -> str | None:
        return self.domain if target == "domain" else self.intent

    def value(self, slot: Slot) -> str:
        return self.text[slot.start : slot.end]


def fingerprint(rows: Iterable[Utterance], *, extra: bool = False) -> str:
    """A hash of the rows' texts and labels, in order, and if asked of the fields that pass through."""
    rows = list(rows)
    content: list[Any] = [
        (row.text, row.intent, row.domain, [(s.type, s.start, s.end, *_qualifiers(s)) for s in row.slots])
        + ((row.extra, [slot.extra for slot in row.slots]) if extra else ())
        for row in rows
    ]
    if any(row.slots for row in rows) and (unmarked := [i for i, row in enumerate(rows) if not row.slots_marked]):
        content.append(unmarked)
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()


def _qualifiers(slot: Slot) -> list[tuple[str, Any]]:
    """The fields of a slot that a model learns."""
    return [(key, slot.extra[key]) for key in (*SLOT_QUALIFIERS, "value") if key in slot.extra]
