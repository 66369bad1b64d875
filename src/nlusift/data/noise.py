"""Simulated labelling errors of the kind that is hard to spot."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from nlusift.data.utterance import Utterance
from nlusift.data.words import words


def with_confusable_labels(rows: Sequence[Utterance], share: float, seed: int) -> list[Utterance]:
    """Give a random share of the rows the wrong class whose words are most like their own. Slots stay as they are."""
    classes = {label: index for index, label in enumerate(dict.fromkeys((row.domain, row.intent) for row in rows))}
    labels, gold = list(classes), np.array([classes[row.domain, row.intent] for row in rows])
    bags = TfidfVectorizer(analyzer=words, sublinear_tf=True).fit_transform(row.text for row in rows)
    centroids = normalize(csr_array((np.ones(len(rows)), (gold, np.arange(len(rows))))) @ bags)
    draw = random.Random(f"noise {seed}").random
    wrong = sorted(range(len(rows)), key=lambda _: draw())[: round(share * len(rows))]
    likeness = (bags[wrong] @ centroids.T).toarray()
    likeness[np.arange(len(wrong)), gold[wrong]] = -1
    noisy = list(rows)
    for index, nearest in zip(wrong, likeness.argmax(axis=1), strict=True):
        noisy[index] = replace(rows[index], domain=labels[nearest][0], intent=labels[nearest][1])
    return noisy
