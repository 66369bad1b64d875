"""python -m benchmarks.peers.incremental_greedy POOL SCORES N OUT: Algorithm 1 in Polars, SciPy and NumPy.

A pick changes the gains of its own class alone, so only that class's rows are scored again.
"""

import heapq
import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_array


def pick(pool: pl.DataFrame, scores: pl.DataFrame, n: int, *, diverse: bool = True) -> list[int]:
    """Row numbers of `pool` (text, intent), from `scores` (word, label, score)."""
    words = pool.lazy().with_row_index("row").select("row", label="intent", word=pl.col("text").str.split(" "))
    pairs = scores.lazy().with_row_index("column")
    cells = words.explode("word").join(pairs, on=["word", "label"]).select("row", "column", "label")
    classes = []
    for part in cells.collect(engine="streaming").partition_by("label"):
        rows, places = np.unique(part["row"].to_numpy(), return_inverse=True)
        matrix = csr_array((np.ones(len(part)), (places, part["column"].to_numpy())), shape=(len(rows), len(scores)))
        matrix.data[:] = 1  # a repeated word counts once
        classes.append((rows, matrix))
    weights, counts = scores["score"].to_numpy(), np.ones(len(scores))

    def best(label: int) -> tuple[float, int, int, int]:
        rows, matrix = classes[label]
        gains = matrix @ (weights / counts)
        place = int(gains.argmax())
        return -gains[place], int(rows[place]), label, place

    heap = sorted(map(best, range(len(classes))))
    picks: list[int] = []
    while heap and heap[0][0] < 0 and len(picks) < n:
        _, row, label, place = heap[0]
        picks.append(row)
        matrix = classes[label][1]
        own = slice(matrix.indptr[place], matrix.indptr[place + 1])
        counts[matrix.indices[own]] += diverse
        matrix.data[own] = 0
        heapq.heapreplace(heap, best(label))
    return picks


if __name__ == "__main__":
    source, given, budget, out = sys.argv[1:]
    table = pl.read_ndjson(source)
    table[pick(table, pl.read_csv(given, schema_overrides={"word": pl.String}), int(budget))].write_ndjson(out)
