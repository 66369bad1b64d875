"""Random rewrites of training rows that keep their labels right."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nlusift.data.tags import OUTSIDE, slots_of, tags_of
from nlusift.data.utterance import Utterance
from nlusift.data.words import BLANK, token_spans, vocabulary_form
from nlusift.settings import Settings, Share

_INSERTED_BLANKS = 0.6


class Rewriting(Settings):
    """The chance of each change to a training row."""

    blank: Share
    """That a word is blanked."""
    blank_rare: Share
    """That a word which training holds only once is, besides."""
    misread: Share
    """That a random word stands in place of a blank."""
    swap: Share
    """That a slot takes another row's value of its type."""
    insert: Share
    """That a blank or a word is put before a word or a value."""
    delete: Share
    """That a word outside the slots is left out."""
    move: Share
    """That one phrase of the row moves."""


class _Token(NamedTuple):
    text: str
    tag: str
    once: bool = False
    """Whether the training rows hold the word only once."""


_Unit = list[_Token]
"""A slot's value, or a single token outside the slots."""


class Rewriter:
    def __init__(self, rows: Sequence[Utterance], counts: Mapping[str, int], rates: Rewriting, seed: int) -> None:
        self.rows, self.rates, self.random = rows, rates, random.Random(seed)
        self.units = [_units(row, counts) for row in rows]
        self.by_tag: dict[str, list[_Unit]] = defaultdict(list)
        for unit in itertools.chain.from_iterable(self.units):
            self.by_tag[unit[0].tag].append(unit)
        carriers = Counter(unit[0].text for unit in self.by_tag[OUTSIDE]) or Counter([BLANK])
        # By the root of their counts, so that rare words turn up in new places too.
        self.carriers, self.odds = list(carriers), list(itertools.accumulate(n**0.5 for n in carriers.values()))

    def one_pass(self) -> Iterator[Utterance]:
        for row, units in zip(self.rows, self.units, strict=True):
            edited = list(self._edited(units)) or units
            tokens = itertools.chain.from_iterable(self._moved(edited) if self._by(self.rates.move) else edited)
            yield _utterance(row, [self._blanked(token) for token in tokens])

    def _by(self, chance: float) -> bool:
        return self.random.random() < chance

    def _edited(self, units: Sequence[_Unit]) -> Iterator[_Unit]:
        for unit in units:
            if self._by(self.rates.insert):
                yield [_Token(self._blank() if self._by(_INSERTED_BLANKS) else self._carrier(), OUTSIDE)]
            if unit[0].tag != OUTSIDE:
                yield self.random.choice(self.by_tag[unit[0].tag]) if self._by(self.rates.swap) else unit
            elif not self._by(self.rates.delete):
                yield unit

    def _moved(self, units: list[_Unit]) -> list[_Unit]:
        """Move one phrase: the words that lead up to a slot, and its value."""
        outside = [unit[0].tag == OUTSIDE for unit in units]
        cuts = [0, *(at for at in range(1, len(units)) if outside[at] and not outside[at - 1]), len(units)]
        phrases = [units[start:end] for start, end in itertools.pairwise(cuts)]
        if len(phrases) > 1:
            phrase = phrases.pop(self.random.randrange(1, len(phrases)))
            phrases.insert(self.random.randrange(len(phrases) + 1), phrase)
        return [unit for phrase in phrases for unit in phrase]

    def _blanked(self, token: _Token) -> _Token:
        if self._by(self.rates.blank):
            return _Token(self._blank(), token.tag)
        return _Token(BLANK, token.tag) if token.once and self._by(self.rates.blank_rare) else token

    def _blank(self) -> str:
        return self.random.choice(self.carriers) if self._by(self.rates.misread) else BLANK

    def _carrier(self) -> str:
        return self.random.choices(self.carriers, cum_weights=self.odds)[0]


def _units(row: Utterance, counts: Mapping[str, int]) -> list[_Unit]:
    spans = token_spans(row.text)
    units: list[_Unit] = []
    for (start, end), tag in zip(spans, tags_of(row.slots, spans), strict=True):
        token = _Token(row.text[start:end], tag, counts.get(vocabulary_form(row.text[start:end])) == 1)
        if tag.startswith("I-") and units:
            units[-1].append(token)
        else:
            units.append([token])
    return units


def _utterance(row: Utterance, tokens: Sequence[_Token]) -> Utterance:
    text, spans = "", []
    for token in tokens:
        if text and vocabulary_form(token.text) != "'s":  # a possessive is one only after a word
            text += " "
        spans.append((len(text), len(text) + len(token.text)))
        text += token.text
    slots = slots_of([token.tag for token in tokens], spans)
    return Utterance(text, row.intent, row.domain, slots, no_slots=row.slots_marked and not slots)
