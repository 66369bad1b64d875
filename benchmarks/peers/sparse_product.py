"""python -m benchmarks.peers.sparse_product POOL SCORES N OUT: Algorithm 1, as a sparse product for each pick."""

import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer


def pick(
    texts: list[str], labels: list[str], scores: dict[tuple[str, str], float], n: int, *, diverse: bool = True
) -> list[int]:
    """The matrix has a column for each scored word and class, and no others."""
    words = {word: index for index, word in enumerate(sorted({word for word, _ in scores}))}
    classes = {label: index for index, label in enumerate(sorted({*labels, *(label for _, label in scores)}))}
    columns = np.full((len(words), len(classes)), -1)
    for column, (word, label) in enumerate(scores):
        columns[words[word], classes[label]] = column
    found = CountVectorizer(vocabulary=words, binary=True, token_pattern=r"\S+").transform(texts).tocoo()
    pairs = columns[found.col, np.array([classes[label] for label in labels])[found.row]]
    scored = pairs >= 0
    matrix = csr_array((np.ones(scored.sum()), (found.row[scored], pairs[scored])), shape=(len(texts), len(scores)))
    weights, counts = np.array(list(scores.values())), np.ones(len(scores))
    picks: list[int] = []
    for _ in range(n):
        gains = matrix @ (weights / counts)
        gains[picks] = 0
        if gains[best := int(gains.argmax())] <= 0:
            break
        picks.append(best)
        counts[matrix.indices[matrix.indptr[best] : matrix.indptr[best + 1]]] += diverse
    return picks


if __name__ == "__main__":
    pool = pl.read_ndjson(sys.argv[1])
    given = {(word, label): score for word, label, score in pl.read_csv(sys.argv[2]).iter_rows()}
    pool[pick(pool["text"].to_list(), pool["intent"].to_list(), given, int(sys.argv[3]))].write_ndjson(sys.argv[4])
