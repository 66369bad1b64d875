"""The ranked vocabulary of a word-based model."""

from collections.abc import Mapping

import polars as pl

from nlusift.sparsity.task import Sparsified


def ranked_vocabulary(counts: Mapping[str, int], result: Sparsified) -> pl.DataFrame:
    """Every training word, the useful ones first, by its norm after phase 2 or else in the model itself."""
    network = result.network
    lengths = network.embeddings.weight.norm(dim=1).tolist()
    norms = result.norms or {word: lengths[row] for word, row in network.rows.items()}
    useful = counts.keys() if result.useful is None else set(result.useful)
    rows = [(word, round(norms.get(word, 0.0), 6), count, word in useful) for word, count in counts.items()]
    frame = pl.DataFrame(rows, schema=["word", "norm", "count", "useful"], orient="row")
    if groups := {word: number for number, group in enumerate(network.shared, 1) for word in group}:
        frame = frame.with_columns(shared=pl.col("word").replace_strict(groups, default=None))
    return frame.sort("useful", "norm", "count", descending=True, maintain_order=True)
