"""Another system's predictions, matched to the gold rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_ONE_FOR_ONE = "Give one prediction for each gold row, in the same order."


def lined_up(gold: Sequence[Utterance], predicted: Sequence[Utterance], name: str) -> list[Utterance]:
    """The predictions on the gold texts. Systems change spacing and letter case, so those may differ."""
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=False), 1):
        if _letters(truth) != _letters(guess):
            shuffled = Counter(map(_letters, gold)) == Counter(map(_letters, predicted))
            cause = " The rows are in another order." if shuffled else ""
            if len(gold) != len(predicted):
                cause = f" There are {len(predicted):,} predictions for {len(gold):,} gold rows."
            raise UserError(
                f'{name}, row {number}: "{guess.text[:60]}" stands where the gold file has "{truth.text[:60]}".'
                f"{cause} {_ONE_FOR_ONE}"
            )
    if len(gold) != len(predicted):
        raise UserError(f"{name}: {len(predicted):,} predictions for {len(gold):,} gold rows. {_ONE_FOR_ONE}")
    return [_moved(guess, truth.text) for truth, guess in zip(gold, predicted, strict=True)]


def _letters(row: Utterance) -> tuple[str, ...]:
    return tuple(character.casefold() for character in row.text if not character.isspace())


def _moved(row: Utterance, text: str) -> Utterance:
    """A row's slots on the same characters of a text that is spaced otherwise."""
    if row.text == text:
        return row
    old, new = ([at for at, character in enumerate(each) if not character.isspace()] for each in (row.text, text))
    covered = [
        (slot, [to for at, to in zip(old, new, strict=True) if slot.start <= at < slot.end]) for slot in row.slots
    ]
    return replace(
        row, text=text, slots=tuple(replace(slot, start=at[0], end=at[-1] + 1) for slot, at in covered if at)
    )
