"""What of a prediction can be held against the gold rows. Every command that scores goes through here."""

from collections.abc import Sequence
from dataclasses import replace

from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import SLOT_QUALIFIERS, Slot, Utterance


def comparable(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> list[tuple[Utterance, Utterance]]:
    """Pairs of a gold row and its prediction, each with only what is to be scored.

    A gold row whose slots are not marked says nothing about slots. Roles and groups count if both sides have some.
    If some gold rows are out of scope, a prediction's `out_of_scope` flag is its answer, on every row.
    """
    unscored = [name for name in SLOT_QUALIFIERS if has_qualifier(gold, name) != has_qualifier(predicted, name)]
    scope_intent = next((row.intent for row in gold if outside(row)), None)
    pairs = []
    for truth, guess in zip(gold, predicted, strict=True):
        if guess.slots and not truth.slots_marked:
            guess = replace(guess, slots=())
        if unscored:
            truth, guess = _unqualified(truth, unscored), _unqualified(guess, unscored)
        if scope_intent and rejected(guess):
            guess = replace(guess, intent=truth.intent if outside(truth) else scope_intent, domain=truth.domain)
        pairs.append((truth, guess))
    return pairs


def outside(row: Utterance) -> bool:
    """Whether a row's intent says that it is out of scope."""
    return row.intent is not None and is_out_of_scope(row.intent)


def rejected(guess: Utterance) -> bool:
    """Whether a prediction says that its text is out of scope, by its flag or by its intent."""
    return guess.extra.get("out_of_scope") is True or outside(guess)


def has_qualifier(rows: Sequence[Utterance], name: str) -> bool:
    return any(slot.extra.get(name) for row in rows for slot in row.slots)


def slot_label(slot: Slot) -> str:
    """A slot's type, with its role and group: `city/origin`."""
    if not slot.extra:
        return slot.type
    return "/".join([slot.type, *(str(slot.extra[name]) for name in SLOT_QUALIFIERS if slot.extra.get(name))])


def _unqualified(row: Utterance, names: Sequence[str]) -> Utterance:
    slots = (replace(s, extra={key: value for key, value in s.extra.items() if key not in names}) for s in row.slots)
    return replace(row, slots=tuple(slots))
