"""Pruning a transformer's subword tokens, by their frequency or by SparseEmb's group lasso."""

import copy
from collections import Counter
from typing import Literal

import torch

from nlusift.models.settings import TrainingConfig
from nlusift.models.transformer import Transformer
from nlusift.sparsity.compress import smallest
from nlusift.sparsity.solvers import group_lasso
from nlusift.sparsity.subwords import by_frequency, token_counts, vocabulary_of, with_tokens
from nlusift.sparsity.task import Reduced, TransformerTask
from nlusift.training.recipe import Recipe

_LAMBDA = 1e-3
_LASSO = TrainingConfig(steps=100, batch_size=32, lr=3e-3)


def prune_subwords(
    task: TransformerTask,
    ranking: Literal["frequency", "group_lasso"],
    size: int | None,
    max_loss: float | None,
    refit: float,
) -> Reduced:
    """Without a size, keep the fewest tokens within `max_loss`; without either, those that the training rows use."""
    vocabulary = vocabulary_of(task.network)
    counts = token_counts(task.network, [row.text for row in task.network.training_rows(task.train)])
    ranked = by_frequency(vocabulary, counts)
    if ranking == "group_lasso":
        ranked = [*_by_group_lasso(task, counts), *ranked]
    whole, least = len(vocabulary.ids), len(vocabulary.required)

    def of_size(size: int) -> Transformer:
        if size >= whole:
            return task.network
        if not refit:
            return with_tokens(task.network, ranked, size)
        inputs, schedule = {"size": size, "ranking": ranking}, task.schedule.shortened(refit)
        return task.fit("refit", inputs, lambda: with_tokens(task.network, ranked, size), task.train, schedule)

    searched = {}
    if size is None and max_loss is not None:
        network, searched["trials"] = smallest(of_size, least, whole, task.valid, max_loss)
    else:
        network = of_size(len(vocabulary.required | counts.keys()) if size is None else size)
    kept = len(network.tokenizer.hf_tokenizer)
    notes = []
    if size is not None and size < least:
        notes.append(
            f"The model keeps {kept:,} tokens, not {size:,}: without its single characters, texts would be unreadable."
        )
    return Reduced(network, kept / whole, {"useful_tokens": kept, "tokens": whole, **searched}, notes=notes)


def _by_group_lasso(task: TransformerTask, counts: Counter[int]) -> list[int]:
    """The used tokens, by the share of its norm that each embedding keeps when only embeddings train under Eq. 1."""
    used = torch.tensor(sorted(counts))

    def build() -> Transformer:
        network = copy.deepcopy(task.network).requires_grad_(False)
        network.embeddings.requires_grad_(True)
        return network

    recipe = Recipe(
        optimiser=lambda network, schedule: torch.optim.Adam([network.embeddings.weight], schedule.lr),
        penalty=lambda network: _LAMBDA * group_lasso(network.embeddings(used.to(network.device))),
        validate=False,
    )
    faded = task.fit("group_lasso", {"lambda": _LAMBDA}, build, task.train, _LASSO, recipe)
    before, after = (network.embeddings.weight.detach().cpu()[used].norm(dim=1) for network in (task.network, faded))
    return [int(token) for token in used[(after / before).argsort(descending=True, stable=True)]]
