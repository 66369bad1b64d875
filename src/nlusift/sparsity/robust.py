"""A model that copes with wording and spelling that its training rows lack."""

import math

from nlusift.augment.rewriting import Rewriter, Rewriting
from nlusift.models.recurrent import Recurrent
from nlusift.sparsity.task import Sparsified, Task


def make_robust(task: Task, rewriting: Rewriting, dropout: float, *, near_words: bool) -> Sparsified:
    """Train the model for its schedule once more, on fresh rewrites of the rows in each pass."""
    model = task.model
    passes = model.passes(math.ceil(len(task.train) / model.batch_size), len(task.network.labels.intents))
    rewriter = Rewriter(task.train, task.counts, rewriting, task.seed)
    rows = [row for _ in range(passes) for row in rewriter.one_pass()]

    def build() -> Recurrent:
        network = task.network.with_vocabulary(task.network.vocabulary)
        network.dropout.p = min(dropout, model.dropout)
        if near_words:
            network.embeddings.lexicon = [word for word, count in task.counts.most_common() if count > 1]
        return network

    inputs = {"dropout": dropout, "near_words": near_words}
    return Sparsified(task.fit("robust", inputs, build, rows, model.model_copy(update={"epochs": 1})))
