"""The ranked vocabulary of a word-based model."""

from collections.abc import Sequence

import polars as pl

from nlusift.data.utterance import Utterance
from nlusift.models.recurrent import word_counts
from nlusift.sparsity.task import Sparsified


def ranked_vocabulary(train: Sequence[Utterance], result: Sparsified) -> pl.DataFrame:
    """Every training word, the useful ones first, by its norm after phase 2 or else in the model itself."""
    network, counts = result.network, word_counts(train)
    norms = result.norms or dict(zip(network.vocabulary, network.table.weight[1:].norm(dim=1).tolist(), strict=True))
    useful = counts.keys() if result.useful is None else set(result.useful)
    rows = [(word, round(norms.get(word, 0.0), 6), count, word in useful) for word, count in counts.items()]
    frame = pl.DataFrame(rows, schema=["word", "norm", "count", "useful"], orient="row")
    return frame.sort("useful", "norm", "count", descending=True, maintain_order=True)
