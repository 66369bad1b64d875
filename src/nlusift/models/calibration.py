"""A cosine head's scale and scope threshold, from training rows that it has not yet learnt."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from nlusift.data.duplicates import dedup_key
from nlusift.data.utterance import Utterance

USUAL_SCALE, USUAL_THRESHOLD = 20.0, 0.25
"""For a training set too small to spare a row."""
FALSE_REJECTIONS = 0.05

_SHARE, _LARGEST_SHARE = 0.1, 0.2
_ENOUGH_ROWS, _MOST_ROWS = 60, 600
_PRIOR_SPREAD = 0.2
"""Of the scale's logarithm. It decides where a few rows, all answered rightly, would ask for certainty."""


def held_back(rows: Sequence[Utterance], seed: int) -> list[int]:
    """A tenth to a fifth of each intent's rows, never its last, and none that has a duplicate."""
    keys = [dedup_key(row.text) for row in rows]
    counts, by_intent = Counter(keys), defaultdict(list)
    for index in random.Random(seed).sample(range(len(rows)), len(rows)):
        by_intent[rows[index].intent].append(index)
    share = min(max(_SHARE, _ENOUGH_ROWS / len(rows)), _LARGEST_SHARE, _MOST_ROWS / len(rows))
    held = []
    for members in by_intent.values():
        size = min(max(round(share * len(members)), 1), len(members) - 1)
        held += [index for index in members if counts[keys[index]] == 1][:size]
    return sorted(held)


def scale(cosines: Tensor, intents: Tensor) -> float:
    """The likeliest factor from cosines, [rows, intents], to logits."""

    def loss(shift: float) -> float:
        misses = cross_entropy(USUAL_SCALE * math.exp(shift) * cosines, intents, reduction="sum")
        return float(misses) + (shift / _PRIOR_SPREAD) ** 2 / 2

    return USUAL_SCALE * math.exp(min(torch.linspace(-2, 1.5, 176).tolist(), key=loss))


def threshold(scores: Sequence[float]) -> float:
    """The scope score that a new row like these falls below with the chance `FALSE_REJECTIONS`."""
    ordered = sorted(scores)
    if rank := math.floor(FALSE_REJECTIONS * (len(ordered) + 1)):
        return ordered[rank - 1]
    # So few rows cannot show their tail. The fewer they are, the more the usual threshold counts.
    trust = FALSE_REJECTIONS * (len(ordered) + 1)
    return min(ordered[0], trust * ordered[0] + (1 - trust) * USUAL_THRESHOLD) if ordered else USUAL_THRESHOLD
