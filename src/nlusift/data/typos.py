"""A test set with simulated typos, of other kinds than training makes."""

import random
from collections.abc import Iterable
from dataclasses import replace

from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans


def with_unseen_typos(rows: Iterable[Utterance]) -> list[Utterance]:
    """Rows that have no slots, each with one word split in two, without its vowels, or without its last third."""
    draw = random.Random(0).random
    misspelt = []
    for row in rows:
        text = row.text
        if words := [(start, end) for start, end in token_spans(text) if end - start > 2 and text[start:end].isalpha()]:
            start, end = words[int(draw() * len(words))]
            word = text[start:end]
            cut = 1 + int(draw() * (len(word) - 1))
            consonants = word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
            typos = f"{word[:cut]} {word[cut:]}", consonants, word[: len(word) - len(word) // 3]
            text = text[:start] + typos[int(draw() * len(typos))] + text[end:]
        misspelt.append(replace(row, text=text))
    return misspelt
