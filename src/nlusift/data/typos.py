"""Simulated typos. Training makes some kinds, and a test set makes others."""

import random
import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans

Typo = Callable[[str, random.Random], str]
"""From a word of at least three letters to a misspelling of it."""


def _dropped(word: str, draw: random.Random) -> str:
    at = draw.randrange(len(word))
    return word[:at] + word[at + 1 :]


def _inserted(word: str, draw: random.Random) -> str:
    at = draw.randrange(1, len(word) + 1)
    return word[:at] + (word[at - 1] if draw.random() < 0.3 else _letter(word, draw)) + word[at:]


def _replaced(word: str, draw: random.Random) -> str:
    at = draw.randrange(len(word))
    return word[:at] + _letter(word, draw) + word[at + 1 :]


def _letter(word: str, draw: random.Random) -> str:
    return draw.choice(string.ascii_lowercase if word.isascii() else word)


def _swapped(word: str, draw: random.Random) -> str:
    at = draw.randrange(len(word) - 1)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _split(word: str, draw: random.Random) -> str:
    at = draw.randrange(1, len(word))
    return f"{word[:at]} {word[at:]}"


def _without_vowels(word: str, draw: random.Random) -> str:
    return word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")


TRAINED: Sequence[Typo] = (_dropped, _inserted, _replaced)
"""A letter dropped, inserted or replaced. None of them changes the number of words."""
UNSEEN: Sequence[Typo] = (_swapped, _split, _without_vowels)
"""Two letters swapped, a space inside a word, or its vowels left out. No method trains on these."""


def misspelt(row: Utterance, draw: random.Random, kinds: Sequence[Typo] = TRAINED, words: int = 1) -> Utterance:
    """The row with a typo in so many of its words, and its slots moved along."""
    spans = [(start, end) for start, end in token_spans(row.text) if end - start > 2 and row.text[start:end].isalpha()]
    text, slots = row.text, row.slots
    for start, end in sorted(draw.sample(spans, min(words, len(spans))), reverse=True):
        if any(start < edge < end for slot in slots for edge in (slot.start, slot.end)):
            continue
        word = draw.choice(kinds)(text[start:end], draw)
        shift = len(word) - (end - start)
        text = text[:start] + word + text[end:]
        slots = tuple(
            replace(s, start=s.start + (shift if s.start >= end else 0), end=s.end + (shift if s.end >= end else 0))
            for s in slots
        )
    return replace(row, text=text, slots=slots)


def with_unseen_typos(rows: Iterable[Utterance]) -> list[Utterance]:
    """A test set: each row with one typo of a kind that training never makes."""
    draw = random.Random(0)
    return [misspelt(row, draw, UNSEEN) for row in rows]
