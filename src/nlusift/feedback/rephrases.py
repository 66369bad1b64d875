"""What a simulated user says on another try, and what the recogniser makes of it. Labels stay true throughout."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import words

NEIGHBOURS = 3
COMPARED = 200
"""Of the utterances with the same labels, so that a huge class costs no more than a large one."""
OPENINGS = ("please ", "i said ", "no ", "can you ", "i mean ")


class Rephraser:
    def __init__(self, rows: Sequence[Utterance]) -> None:
        self._alike: dict[tuple[object, ...], list[tuple[Utterance, set[str]]]] = defaultdict(list)
        for row in rows:
            self._alike[_labels(row)].append((row, set(words(row.text))))

    def rephrase(self, row: Utterance, rng: random.Random) -> Utterance:
        """The row's slot values in the words of a close utterance with the same labels; failing that, a repetition."""
        own, alike = set(words(row.text)), self._alike[_labels(row)]
        others = [(other, bag) for other, bag in rng.sample(alike, min(len(alike), COMPARED)) if bag != own]
        others.sort(key=lambda other: -len(own & other[1]) / len(own | other[1]))
        options = [_refilled(other, row) for other, _ in others[:NEIGHBOURS]]
        options = [option for option in options if words(option.text) != words(row.text)]
        if options:
            return rng.choice(options)
        opening = rng.choice(OPENINGS)
        slots = (Slot(slot.type, slot.start + len(opening), slot.end + len(opening)) for slot in row.slots)
        return Utterance(opening + row.text, row.intent, row.domain, tuple(slots))


def mishear(row: Utterance, rng: random.Random) -> tuple[Utterance, bool]:
    """Change one letter of one word. Also say whether that spoilt a slot's value, which no NLU model can fix."""
    places = [place for place, letter in enumerate(row.text) if letter.isalnum()]
    if not places:
        return row, False
    place = rng.choice(places)
    letter = rng.choice([letter for letter in "aeinorst" if letter != row.text[place].lower()])
    heard = replace(row, text=row.text[:place] + letter + row.text[place + 1 :])
    return heard, any(slot.start <= place < slot.end for slot in row.slots)


def _labels(row: Utterance) -> tuple[object, ...]:
    return row.domain, row.intent, *sorted(slot.type for slot in row.slots)


def _refilled(frame: Utterance, row: Utterance) -> Utterance:
    values = {kind: iter([row.value(s) for s in row.slots if s.type == kind]) for kind in {s.type for s in row.slots}}
    text, slots, done = "", [], 0
    for slot in sorted(frame.slots, key=lambda slot: slot.start):
        value = next(values[slot.type])
        text += frame.text[done : slot.start] + value
        slots.append(Slot(slot.type, len(text) - len(value), len(text)))
        done = slot.end
    return Utterance(text + frame.text[done:], row.intent, row.domain, tuple(slots))
