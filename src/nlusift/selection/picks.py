"""A pick and its reasons, and the fields that they become in a file."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from nlusift.data.utterance import Slot, Utterance


@dataclass(frozen=True)
class WordGain:
    word: str
    score: float


@dataclass(frozen=True)
class ValidationError:
    row: int
    """From 1."""
    text: str
    predicted: str


@dataclass(frozen=True)
class Reasons:
    """Why a row was picked; `docs/selection.md` describes each field. A strategy fills those that it has."""

    score: float | None = None
    reason: str | None = None
    count: int | None = None
    traffic: int | None = None
    predicted: str | None = None
    confidence: float | None = None
    alternatives: Sequence[str] | None = None
    slots: Sequence[Slot] | None = None
    nearest: str | None = None
    group: int | None = None
    words: Sequence[WordGain] | None = None
    errors: Sequence[ValidationError] | None = None
    need: float | None = None
    trust: float | None = None
    labels: str | None = None
    other: Mapping[str, Any] = field(default_factory=dict)
    """Further fields that a strategy gave by name."""

    @classmethod
    def of(cls, given: "float | Reasons | Mapping[str, Any] | None") -> "Reasons":
        if isinstance(given, Reasons):
            return given
        if not isinstance(given, Mapping):
            return cls(score=given)
        scalars = {name: value for name, value in given.items() if name in _FIELDS and not isinstance(value, list)}
        return cls(**scalars, other={name: value for name, value in given.items() if name not in scalars})

    def __or__(self, later: "Reasons") -> Self:
        given = {name: value for name in _FIELDS if (value := getattr(later, name)) is not None}
        return replace(self, **given, other={**self.other, **later.other})

    def record(self) -> dict[str, Any]:
        """As JSON has it."""
        values = {name: value for name in _FIELDS if (value := getattr(self, name)) is not None}
        for name in values.keys() & {"words", "errors"}:
            values[name] = list(map(asdict, values[name]))
        if self.slots is not None:
            values["slots"] = [{"type": slot.type, "start": slot.start, "end": slot.end} for slot in self.slots]
        return values | dict(self.other)


_FIELDS = tuple(each.name for each in fields(Reasons) if each.name != "other")
_BESIDE_THE_INTENT = ("predicted", "confidence", "alternatives", "reason")


@dataclass(frozen=True)
class Pick:
    row: int
    """The position in the pool, from 0, counted on through its shards."""
    utterance: Utterance
    reasons: Reasons


@dataclass(frozen=True)
class Group:
    """Similar requests that no intent handles."""

    number: int
    """From 1, largest first."""
    rows: int
    """In the pool, with their copies; an estimate where the pool was sampled."""
    share: float
    keywords: Sequence[str]
    examples: Sequence[str]
    nearest_intent: str | None

    def __str__(self) -> str:
        return f"{self.rows:,} rows ({self.share:.1%}): {', '.join(self.keywords)}; such as “{self.examples[0][:80]}”"


def with_reasons(picks: Sequence[Pick], *, as_text: bool = False) -> list[Utterance]:
    """The rows with `pick_rank`, `pick_score` and so on, or `pick2_` where they have such fields already.

    `as_text` makes each list one line and rounds the score, for a file that people read.
    """
    prefix = _prefix(_prefixes_taken([pick.utterance for pick in picks]) + 1)
    rows = []
    for rank, pick in enumerate(picks, 1):
        values = {"rank": rank, **pick.reasons.record(), **(_lines(pick) if as_text else {})}
        added = {prefix + name: value for name, value in values.items()}
        # Who labels a row wants the guess beside its empty intent.
        first = (
            [prefix + name for name in _BESIDE_THE_INTENT if name in values] if pick.utterance.intent is None else []
        )
        rows.append(replace(pick.utterance, extra={**dict.fromkeys(first), **pick.utterance.extra, **added}))
    return rows


def written_reasons(rows: Sequence[Utterance]) -> list[dict[str, Any]]:
    """The reasons in a stored file of picks, without their prefix."""
    prefix = _prefix(_prefixes_taken(rows))
    return [
        {name: row.extra[prefix + name] for name in ("rank", *_FIELDS) if prefix + name in row.extra} for row in rows
    ]


def _lines(pick: Pick) -> dict[str, Any]:
    reasons = pick.reasons
    lines = {
        "score": float(f"{reasons.score or 0:.6g}"),
        "alternatives": ", ".join(reasons.alternatives or ()),
        "slots": ", ".join(f"[{pick.utterance.value(slot)}]({slot.type})" for slot in reasons.slots or ()),
        "words": ", ".join(f"{each.word} ({each.score:.3g})" for each in reasons.words or ()),
        "errors": " | ".join(f"row {e.row}, taken for {e.predicted}: {e.text}" for e in reasons.errors or ()),
    }
    return {name: line for name, line in lines.items() if getattr(reasons, name) is not None}


def _prefix(number: int) -> str:
    return "pick_" if number == 1 else f"pick{number}_"


def _prefixes_taken(rows: Sequence[Utterance]) -> int:
    names = {name.lower() for row in rows for name in row.extra}
    ours = ("rank", *_FIELDS)
    return next(number for number in itertools.count() if names.isdisjoint(_prefix(number + 1) + f for f in ours))
