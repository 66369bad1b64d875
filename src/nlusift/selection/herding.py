"""Greedy coverage of a pool by a kernel, as in uncertainty herding (Bae et al. 2025, arXiv 2412.20644)."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlusift.selection.similarity import Similarities

Floats = NDArray[np.floating]


def kernel(similarities: Floats) -> Floats:
    return np.asarray(np.exp(2 * (similarities - 1)))


def herd(
    similarities: Similarities,
    to_labelled: Floats,
    weights: Floats,
    chances: Floats | None = None,
    bonuses: Floats | None = None,
) -> Iterator[tuple[int, float]]:
    """Every row with its gain, highest first: the weighted coverage that it adds to that of the labelled rows.

    `to_labelled` is each row's similarity to the nearest labelled row. A row's `bonuses` are added to its gain,
    and the sum counts by its `chances`.
    """
    rows, width = similarities.neighbours.shape
    covered, chances = kernel(to_labelled), np.ones(rows) if chances is None else chances
    bonuses = np.zeros(rows) if bonuses is None else bonuses
    reach = kernel(similarities.to_neighbours)
    reach[reach <= covered[:, None]] = 0
    cells = reach.ravel(), similarities.neighbours.flatten(), np.arange(0, reach.size + 1, width)
    by_covered = csr_array(cells, shape=(rows, rows))
    by_covered.eliminate_zeros()
    by_pick = by_covered.T.tocsr()

    def reached(row: int) -> tuple[NDArray[np.integer], Floats]:
        own = slice(*by_pick.indptr[row : row + 2])
        return by_pick.indices[own], by_pick.data[own]

    def gain(row: int) -> float:
        others, values = reached(row)
        return float(chances[row] * (np.maximum(values - covered[others], 0) @ weights[others] + bonuses[row]))

    # Gains only fall, so a row whose fresh gain still heads the queue is the best.
    queue = sorted((-gain(row), row) for row in range(rows))
    while queue:
        _, row = heapq.heappop(queue)
        if (fresh := (-gain(row), row)) > (queue[0] if queue else fresh):
            heapq.heappush(queue, fresh)
            continue
        yield row, -fresh[0]
        others, values = reached(row)
        covered[others] = np.maximum(covered[others], values)
