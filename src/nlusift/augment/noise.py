"""Typos as people make them, with each slot kept on its words."""

import random
from dataclasses import replace

from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans

_SHORTEST_WORD = 4


def with_typo(row: Utterance, draw: random.Random) -> Utterance:
    """The row with a letter dropped, two swapped or one added, inside one word. A row of short words stays as it is."""
    text, edges = row.text, {edge for slot in row.slots for edge in (slot.start, slot.end)}
    words = [
        (start, end)
        for start, end in token_spans(text)
        if end - start >= _SHORTEST_WORD and text[start:end].isalpha() and edges.isdisjoint(range(start + 1, end))
    ]
    if not words:
        return row
    start, end = draw.choice(words)
    at = draw.randrange(start + 1, end - 1)
    letter = draw.choice(text[slice(*draw.choice(words))]).lower()[0]  # of the row's own script
    pair = text[at : at + 2]
    (typed,) = draw.choices([pair[1], pair[::-1], letter + pair], weights=[4, 3, 3])
    shift = len(typed) - len(pair)
    slots = (replace(s, start=s.start + shift * (s.start > at), end=s.end + shift * (s.end > at)) for s in row.slots)
    return replace(row, text=text[:at] + typed + text[at + 2 :], slots=tuple(slots))
