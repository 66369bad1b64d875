"""Another system's predictions, matched to the gold rows."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from nlusift.data.labels import LabelAligner
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError


def lined_up(gold: Sequence[Utterance], predicted: Sequence[Utterance], name: str) -> list[Utterance]:
    """A prediction for each gold row, as `matched` finds it."""
    found = matched(gold, predicted)
    if missing := [number for number, guess in enumerate(found) if guess is None]:
        raise UserError(
            f"{name} has no prediction for {len(missing):,} of the {len(gold):,} gold rows; the first is row "
            f'{missing[0] + 1}, "{gold[missing[0]].text[:60]}". Give a prediction for each gold row.'
        )
    return [guess for guess in found if guess is not None]


def matched(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> list[Utterance | None]:
    """The prediction for each gold row's text, if there is one, with its labels spelt as the gold rows spell them.

    Systems change spacing and letter case, so those may differ where no prediction has the very text. A repeated text
    takes its predictions in turn.
    """
    exact: dict[str, deque[Utterance]] = defaultdict(deque)
    alike: dict[str, deque[Utterance]] = defaultdict(deque)
    for row in predicted:
        exact[row.text].append(row)
        alike[_letters(row)].append(row)
    # A system that lowercases logs `US` and `us` as one text twice, and then only their order tells them apart.
    changed = {_letters(row) for row in gold if row.text not in exact}
    align = LabelAligner(gold)
    found: list[Utterance | None] = []
    for truth in gold:
        queue = alike[key] if (key := _letters(truth)) in changed else exact[truth.text]
        guess = align(_moved(queue.popleft() if len(queue) > 1 else queue[0], truth.text)) if queue else None
        # Gold rows may name a retrieval intent, `faq`, without its response, `faq/hours`.
        if guess and guess.intent and guess.intent not in align.intent.known:
            base = align.intent(guess.intent.partition("/")[0])
            guess = replace(guess, intent=base) if base in align.intent.known else guess
        found.append(guess)
    return found


def _letters(row: Utterance) -> str:
    """The characters stay apart, since folding may turn one into two."""
    return " ".join("".join(row.text.split())).casefold()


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
