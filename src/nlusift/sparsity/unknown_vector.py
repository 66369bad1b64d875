"""The control for sanitisation: a trained unknown-word vector, and nothing else."""

from dataclasses import replace

import torch

from nlusift.models.batch import Batch
from nlusift.models.spelling import UNKNOWN
from nlusift.sparsity.task import Sparsified, Task
from nlusift.training.recipe import Recipe


def train_unknown_vector(task: Task, rate: float) -> Sparsified:
    model = task.model
    chances = torch.zeros(task.network.embeddings.num_embeddings, device=task.network.device)
    chances[[task.network.rows[word] for word, count in task.counts.items() if count == 1]] = rate

    def forget(batch: Batch) -> Batch:
        return replace(batch, ids=batch.ids.masked_fill(chances[batch.ids].bernoulli().bool(), UNKNOWN))

    inputs = {"rate": rate}
    return Sparsified(
        task.fit("unknown", inputs, lambda: model.build(task.train), task.train, model, Recipe(augment=forget))
    )
