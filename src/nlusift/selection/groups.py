"""Groups of similar requests that no intent handles."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from nlusift.data.words import words
from nlusift.selection.picks import Group
from nlusift.selection.scope import Scope
from nlusift.selection.similarity import Similarities

_UNFAMILIAR = 0.85
"""Rows of lower familiarity are clustered."""
_ALIKE = 0.62
"""The least mean similarity at which clusters join, as a share of the typical similarity to the training rows."""
_APART = 0.85
"""A group's rows are at most this share as like the training rows as they are like each other."""
_UNHANDLED = 0.72
_MOST_ROWS, _MOST_GROUPS = 4000, 20
_LEAST_TEXTS, _LEAST_SHARE = 4, 0.002
_KEYWORDS, _EXAMPLES = 5, 5


def unhandled_groups(similarities: Similarities, scope: Scope, total: int) -> list[tuple[Group, NDArray[np.int64]]]:
    """Each group with its rows of the shortlist, the most central first. `total` is the pool's number of rows."""
    shortlist = similarities.shortlist
    rows = np.flatnonzero((scope.familiarity < _UNFAMILIAR) & ~scope.rejected)
    rows = rows[np.lexsort((scope.familiarity[rows], -shortlist.traffic[rows]))[:_MOST_ROWS]]
    clusters = np.zeros(len(rows), dtype=np.int64)
    if len(rows) > 1:
        distances = 1 - similarities.rescaled(similarities.vectors[rows] @ similarities.vectors[rows].T)
        clustering = AgglomerativeClustering(
            None, metric="precomputed", linkage="average", distance_threshold=1 - _ALIKE * scope.typical
        )
        clusters = clustering.fit_predict(distances.clip(min=0))
    found = []
    for members in (rows[clusters == cluster] for cluster in np.unique(clusters)):
        traffic, vectors = shortlist.traffic[members], similarities.vectors[members]
        if len(members) < _LEAST_TEXTS or traffic.sum() < _LEAST_SHARE * total:
            continue
        central = similarities.rescaled((vectors @ vectors.sum(axis=0) - 1) / (len(members) - 1))
        apart = scope.to_training[members].mean() < _APART * central.mean()
        if apart and scope.familiarity[members].mean() < _UNHANDLED:
            found.append(members[np.argsort(-central, kind="stable")])
    found = sorted(found, key=lambda members: -shortlist.traffic[members].sum())[:_MOST_GROUPS]

    spread = _spread(shortlist.texts) if found else {}
    groups: list[tuple[Group, NDArray[np.int64]]] = []
    values = {word for row in shortlist.evidence.train for slot in row.slots for word in words(row.value(slot))}
    for members in found:
        texts, size = [shortlist.texts[row] for row in members], round(shortlist.traffic[members].sum())
        [(intent, _)] = Counter(shortlist.evidence.train[at].intent for at in scope.nearest[members]).most_common(1)
        keywords = _keywords(texts, spread)
        # Embeddings also gather rows that only name the same city or person.
        if values.isdisjoint(keywords[:1]):
            groups.append((Group(len(groups) + 1, size, size / total, keywords, texts[:_EXAMPLES], intent), members))
    return groups


def _spread(texts: Sequence[str]) -> dict[str, float]:
    """The share of the texts that have each word."""
    counts = Counter(word for text in texts for word in dict.fromkeys(words(text)))
    return {word: count / len(texts) for word, count in counts.items()}


def _keywords(texts: Sequence[str], overall: dict[str, float]) -> list[str]:
    """The words that are common in a group and rare outside it."""
    scores = {word: share * np.log(share / overall[word]) for word, share in _spread(texts).items()}
    telling = [word for word in scores if word not in ENGLISH_STOP_WORDS] or list(scores)
    return sorted(telling, key=lambda word: -scores[word])[:_KEYWORDS]
