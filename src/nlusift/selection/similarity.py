"""Which rows of a shortlist are like each other, and like the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nlusift.selection.shortlist import Shortlist

Floats = NDArray[np.float32]

_MOST_NEIGHBOURS, _MOST_PAIRS = 512, 12_000_000
_COMPARED_AT_ONCE = 25_000
"""A longer shortlist is cut into parts, by the model's guesses, and rows have neighbours in their own part alone."""
_PRODUCTS_AT_ONCE = 8_000_000


@dataclass(frozen=True)
class Similarities:
    """Cosines, rescaled so that unrelated texts have about 0 whatever the encoder."""

    shortlist: Shortlist
    vectors: Floats
    unrelated: float
    neighbours: NDArray[np.int32]
    """Each row's nearest rows, itself among them, [rows, neighbours]."""
    to_neighbours: Floats

    @classmethod
    def of(cls, shortlist: Shortlist) -> Self:
        vectors = shortlist.evidence.embed(shortlist.texts)
        sample = vectors[:: len(vectors) // 500 + 1]
        unrelated = float(np.quantile(sample @ sample.T, 0.1).clip(0, 0.9)) if len(sample) >= 20 else 0.0
        by_guess = np.argsort(shortlist.probabilities.argmax(axis=1), kind="stable")
        parts = [np.sort(part) for part in np.array_split(by_guess, len(vectors) // _COMPARED_AT_ONCE + 1)]
        count = min(_MOST_NEIGHBOURS, len(parts[-1]), max(8, _MOST_PAIRS // len(vectors)))
        neighbours = np.empty((len(vectors), count), dtype=np.int32)
        cosines = np.empty_like(neighbours, dtype=np.float32)
        for part in parts:
            others = vectors[part].T
            for rows in np.array_split(part, len(part) ** 2 // _PRODUCTS_AT_ONCE + 1):
                products = vectors[rows] @ others
                nearest = np.argpartition(products, -count, axis=1)[:, -count:]
                neighbours[rows], cosines[rows] = part[nearest], np.take_along_axis(products, nearest, axis=1)
        return cls(
            shortlist, vectors, unrelated, neighbours, np.asarray((cosines - unrelated) / (1 - unrelated), np.float32)
        )

    def nearest_text(self, texts: Sequence[str]) -> tuple[Floats, NDArray[np.int64]]:
        """For each row, its similarity to the nearest of the texts, and which that is. With no texts it is -1."""
        return self.nearest(self.shortlist.evidence.embed(texts) if texts else self.vectors[:0])

    def nearest(self, others: Floats) -> tuple[Floats, NDArray[np.int64]]:
        best, which = np.full(len(self.vectors), -1, dtype=np.float32), np.zeros(len(self.vectors), dtype=np.int64)
        if len(others):
            for rows in np.array_split(np.arange(len(best)), len(best) * len(others) // _PRODUCTS_AT_ONCE + 1):
                products = self.vectors[rows] @ others.T
                best[rows], which[rows] = self.rescaled(products.max(axis=1)), products.argmax(axis=1)
        return best, which

    def closest(self, count: int) -> tuple[NDArray[np.int32], Floats]:
        """Each row's few nearest other rows, and its similarities to them."""
        order = np.argsort(-self.to_neighbours, axis=1)[:, min(1, len(self.vectors) - 1) : count + 1]
        return np.take_along_axis(self.neighbours, order, axis=1), np.take_along_axis(self.to_neighbours, order, axis=1)

    def rescaled(self, cosines: Floats) -> Floats:
        return np.asarray((cosines - self.unrelated) / (1 - self.unrelated), dtype=np.float32)
