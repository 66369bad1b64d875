"""One thing that is wrong with a training set."""

from dataclasses import dataclass
from typing import Literal

from nlusift.data.utterance import Slot

Kind = Literal[
    "conflict",
    "test_leak",
    "wrong_label",
    "overlapping_intents",
    "few_rows",
    "missing_slot",
    "outlier",
    "near_duplicate",
]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    severity: float
    """From 0 to 1."""
    evidence: str
    fix: str
    rows: tuple[int, ...] = ()
    """From 0. A finding about intents has none."""
    intents: tuple[str, ...] = ()
    suggested: str | None = None
    """The intent that the rows should have."""
    slots: tuple[Slot, ...] | None = None
    """The slots that the row should have."""


def quoted(text: str, most: int = 80) -> str:
    return f"“{text}”" if len(text) <= most else f"“{text[:most]}…”"
