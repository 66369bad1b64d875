"""The Lightning module that trains any network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim import Optimizer

from nlusift.data.utterance import Utterance
from nlusift.metrics.torch import UtteranceMetrics
from nlusift.models.batch import Batch
from nlusift.models.network import Network
from nlusift.models.settings import TrainingConfig

Curve = list[dict[str, float]]
"""Each epoch's training loss and validation metrics."""


def adamw(network: Network, schedule: TrainingConfig) -> Optimizer:
    return torch.optim.AdamW(network.parameter_groups(), schedule.lr, weight_decay=schedule.weight_decay, fused=True)


@dataclass(frozen=True)
class Recipe:
    """The ways in which a method may change training."""

    optimiser: Callable[[Network, TrainingConfig], Optimizer] = adamw
    penalty: Callable[[Network], Tensor] | None = None
    augment: Callable[[Batch], Batch] | None = None
    validate: bool = True
    """Whether to score each epoch on the validation rows and keep the best, rather than the last."""


class Module(LightningModule):
    def __init__(
        self,
        network: Network,
        valid: Sequence[Utterance],
        schedule: TrainingConfig,
        recipe: Recipe,
        seed: int,
        passes: int,
    ) -> None:
        super().__init__()
        self.network, self.valid, self.schedule, self.recipe, self.seed = network, valid, schedule, recipe, seed
        self.passes = passes
        names = network.labels.metrics_on(valid)
        self.metrics = UtteranceMetrics(names, sorted({row.domain for row in valid if row.domain}))
        self.monitor = "sentence_acc" if "sentence_acc" in names else "intent_acc"
        self.curve: Curve = []
        self.best: dict[str, Tensor] | None = None
        self.losses: list[Tensor] = []

    @property
    def total_steps(self) -> int:
        return int(self.trainer.estimated_stepping_batches)

    def configure_optimizers(self) -> Any:
        optimiser = self.recipe.optimiser(self.network, self.schedule)
        total = self.total_steps
        warmup = self.schedule.warmup * total

        def rate(step: int) -> float:
            return min((step + 1) / (warmup + 1), (total - step) / max(total - warmup, 1))

        scheduler = torch.optim.lr_scheduler.LambdaLR(optimiser, rate)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def on_train_epoch_start(self) -> None:
        # Checkpoints hold no generator state, so a resumed fit is exact only if each epoch seeds itself.
        torch.manual_seed(int(np.random.SeedSequence([self.seed, self.current_epoch]).generate_state(1)[0]))
        self.network.train()

    def training_step(self, batch: Batch) -> Tensor:
        if self.recipe.augment:
            batch = self.recipe.augment(batch)
        logits = self.network(self.network.embeddings(batch.ids), batch)
        assert batch.intents is not None
        loss = cross_entropy(logits.intents, batch.intents)
        if batch.domains is not None:
            loss = loss + cross_entropy(logits.domains, batch.domains)
        if batch.tags is not None and len(batch.tags):
            loss = loss + self.network.slot_weight * cross_entropy(logits.tags, batch.tags)
        self.losses.append(loss.detach())
        # A short batch weighs what its rows do, so that rare lengths count no more than common ones.
        loss = loss * (batch.size / self.schedule.batch_size)
        return loss + self.recipe.penalty(self.network) if self.recipe.penalty else loss

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimiser under mixed precision.
        dense = [p for p in self.network.parameters() if p.grad is not None and not p.grad.is_sparse]
        torch.nn.utils.clip_grad_norm_(dense, self.schedule.clip, foreach=bool(dense))

    def on_train_epoch_end(self) -> None:
        self.curve.append(
            {"epoch": (self.current_epoch + 1) * self.passes, "loss": torch.stack(self.losses).mean().item()}
        )
        self.losses.clear()
        if not (self.recipe.validate and self.valid):
            return
        self.metrics.reset()
        self.metrics.update(self.network.predict([row.text for row in self.valid]), self.valid)
        self.curve[-1] |= {f"valid_{name}": value.item() for name, value in self.metrics.compute().items()}
        scores = [epoch[f"valid_{self.monitor}"] for epoch in self.curve]
        if scores[-1] == max(scores):  # a tie goes to the later epoch, whose rate was lower
            self.best = {name: value.to("cpu", copy=True) for name, value in self.network.state_dict().items()}
        if self.schedule.patience and len(scores) - 1 - scores.index(max(scores)) >= self.schedule.patience:
            self.trainer.should_stop = True

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update(curve=self.curve, best=self.best)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.curve, self.best = checkpoint["curve"], checkpoint["best"]
