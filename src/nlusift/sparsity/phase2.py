"""Phase 2 of SparseEmb: fine-tuning under the group lasso, with pseudo-words to show what is useless."""

import math
from dataclasses import dataclass, replace

import torch

from nlusift.models.batch import Batch
from nlusift.models.recurrent import Recurrent
from nlusift.models.settings import TrainingConfig
from nlusift.sparsity.pruning import Phase2, Pruning
from nlusift.sparsity.solvers import GroupDualAveraging, ThresholdedAdam, group_lasso
from nlusift.sparsity.task import Task
from nlusift.training.recipe import Recipe

_TAUS = [step / 10_000 for step in range(11)]


@dataclass(frozen=True)
class Trial:
    """Phase 2 at one λ, thresholded at τ."""

    lam: float
    tau: float
    network: Recurrent
    """It knows the useful vocabulary alone."""
    norms: dict[str, float]
    pseudo_words_left: int
    enough: bool
    """Whether it pruned the share of the pseudo-words that was asked for."""


def trial(task: Task, settings: Pruning, lam: float) -> Trial:
    words = task.network.vocabulary
    network = _fine_tune(task, settings.phase2, lam, settings.tau or 0.0)
    embeddings = network.embeddings.weight.detach()
    peaks = embeddings[-len(words) :].abs().amax(dim=1)
    allowed = math.floor(round((1 - settings.prune_share) * len(words), 6))
    left = {tau: int((peaks > tau).sum()) for tau in (_TAUS if settings.tau is None else [settings.tau])}
    tau = next((tau for tau in left if left[tau] <= allowed), max(left) if lam else min(left))
    embeddings.copy_(torch.nn.functional.hardshrink(embeddings, tau))
    norms = dict(zip(words, embeddings[1 : len(words) + 1].norm(dim=1).tolist(), strict=True))
    pruned = network.with_vocabulary([word for word in words if norms[word] > 0])
    return Trial(lam, tau, pruned, norms, left[tau], left[tau] <= allowed)


def _fine_tune(task: Task, settings: Phase2, lam: float, tau: float) -> Recurrent:
    words = task.network.vocabulary

    def build() -> Recurrent:
        # No token holds a space, so no text can name a pseudo-word.
        network = task.network.with_vocabulary([*words, *(f"pseudo-word {i}" for i in range(len(words)))])
        network.requires_grad_(settings.moves == "all").embeddings.requires_grad_(True)
        return network

    def add_suffix(batch: Batch) -> Batch:
        """Append l pseudo-words, drawn afresh, to each utterance of length l."""
        if torch.rand(()) >= settings.suffixed:
            return batch
        ids = batch.ids.view(len(batch.widths), -1)
        suffixed = torch.cat([ids, torch.randint_like(ids, len(words) + 1, 2 * len(words) + 1)], dim=1)
        return replace(batch, ids=suffixed.flatten(), widths=[2 * w for w in batch.widths], suffix=ids.shape[1])

    if settings.solver == "smoothed":
        recipe = Recipe(
            optimiser=lambda network, schedule: ThresholdedAdam(network, schedule.lr, tau),
            penalty=lambda network: lam * group_lasso(network.embeddings.weight),
        )
    else:
        recipe = Recipe(lambda network, schedule: GroupDualAveraging(network, schedule.lr, lam, settings.row_step))
    schedule = TrainingConfig(
        steps=max(settings.steps, settings.epochs * len(task.train) // settings.batch_size),
        batch_size=settings.batch_size,
        lr=settings.lr,
        clip=task.model.clip,
    )
    inputs = {"phase2": settings, "lambda": lam, "tau": tau}
    return task.fit("phase2", inputs, build, task.train, schedule, replace(recipe, augment=add_suffix, validate=False))
