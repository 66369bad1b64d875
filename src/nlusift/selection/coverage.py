"""Picking, within one class, the rows that stand for most of the others' worth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_KEPT = 0.1
"""The share of its worth that a row keeps, however many like it are picked."""


class Cover(NamedTuple):
    row: int
    gain: float
    parts: dict[int, float]
    """Each column's part of the gain."""


def covering(bags: csr_array, worth: NDArray[np.float64], copies: NDArray[np.float64]) -> Iterator[Cover]:
    """Every row with a gain, highest first. `bags` has rows of length one, so that their products are cosines.

    A row's gain is its worth times that of the rows like it and their copies. A pick takes from each row as much as
    they are alike.
    """
    columns = np.unique(bags.indices)
    bags, least = bags[:, columns], worth * _KEPT
    by_word = bags.T.tocsr()
    while (gains := worth * (bags @ (wanted := by_word @ (worth * copies)))).any():
        row = int(gains.argmax())
        own = slice(*bags.indptr[row : row + 2])
        words, weights = bags.indices[own], bags.data[own]
        parts = worth[row] * weights * wanted[words]
        yield Cover(row, float(gains[row]), dict(zip(columns[words].tolist(), parts.tolist(), strict=True)))
        worth = np.maximum(worth * (1 - weights @ by_word[words]), least)
        worth[row] = least[row] = 0
