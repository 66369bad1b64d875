"""The Lightning module that trains, scores and runs any network."""

import pickle
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim import Optimizer

from nlusift.data.formats.records import record_of
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.metrics.comparable import comparable
from nlusift.metrics.torch import UtteranceMetrics
from nlusift.models import checkpoint as saved
from nlusift.models.batch import UNMARKED, Batch
from nlusift.models.network import Network
from nlusift.models.settings import ModelSettings, NetworkSettings, RuntimeSettings, TrainingConfig
from nlusift.training.loader import Loader
from nlusift.training.recipe import Recipe

_FILES = "model_files"
_BUFFERS = "other_buffers"
"""What `Network.finish` learns, which the weights leave out."""


class NluModule(LightningModule):
    """It logs `train/loss`, `train/step_loss`, `train/lr`, `valid/METRIC` and `test/METRIC`."""

    def __init__(self, network: Network, config: TrainingConfig, seed: int = 0, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.network, self.config, self.seed, self.recipe = network, config, seed, recipe or Recipe()
        self.portable = isinstance(config, ModelSettings)
        """Whether a checkpoint holds all that `load_from_checkpoint` needs."""
        self.losses: list[Tensor] = []
        self.rows: Sequence[Utterance] = ()
        self.finished_at = 0
        self.scores: dict[str, float] = {}
        """The latest validation's or test's."""

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: str | Path, map_location: Any = "cpu", **_: Any) -> Self:  # type: ignore[override]
        stored = read_checkpoint(Path(checkpoint_path))
        if _FILES not in stored:
            raise UserError(f"{checkpoint_path} is not the checkpoint of an NluModule.")
        with tempfile.TemporaryDirectory() as name:
            for file, content in stored[_FILES].items():
                content.numpy().tofile(Path(name, Path(file).name))
            network, settings = saved.load(Path(name), RuntimeSettings(device="cpu")), saved.saved_settings(Path(name))
        assert isinstance(network, Network)
        assert isinstance(settings, NetworkSettings)
        return cls(network, settings, stored["seed"]).to(map_location or "cpu")

    def save(self, folder: str | Path) -> None:
        """Write the model as the commands' `checkpoint=` takes it."""
        assert isinstance(self.config, ModelSettings)
        self.finish()
        saved.save(self.network, self.config, Path(folder))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["labels"] = self._labels
        if self.portable:
            with tempfile.TemporaryDirectory() as name:
                self.save(name)
                files = {path.name: torch.from_numpy(np.fromfile(path, np.uint8)) for path in Path(name).iterdir()}
            buffers = {name: value for name, value in self.named_buffers() if name not in checkpoint["state_dict"]}
            checkpoint |= {_FILES: files, _BUFFERS: buffers, "seed": self.seed}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Weights of the right shapes would load even if they were learnt for other labels."""
        theirs, ours = (
            {name: value.shape for name, value in state.items()}
            for state in (checkpoint.get("state_dict", {}), self.state_dict())
        )
        if theirs != ours or checkpoint.get("labels", self._labels) != self._labels:
            raise UserError(
                "The checkpoint is of another model, or of other labels or words. Give the model and data of its run."
            )
        for name, value in checkpoint.get(_BUFFERS, {}).items():
            owner, _, own = name.rpartition(".")
            setattr(self.get_submodule(owner), own, value.to(self.device))

    @property
    def _labels(self) -> list[str]:
        labels = self.network.labels
        return [*labels.intents, *labels.tags, *labels.domains]

    def loader(self, rows: Sequence[Utterance]) -> Loader:
        self.rows, loader = rows, Loader(self.network, rows, self.config, self.seed)
        self.network.start(loader.early_rows)
        self.network.train()
        return loader

    def finish(self) -> None:
        """Let the network catch up with its new weights, once after any training."""
        if self.rows and self.finished_at != self.global_step:
            training, self.finished_at = self.network.training, self.global_step
            with torch.autocast(self.device.type, enabled=False):
                self.network.finish(self.rows)
            self.network.train(training)

    def configure_optimizers(self) -> Any:
        optimiser = self.recipe.optimiser(self.network, self.config)
        total = self.trainer.estimated_stepping_batches
        warmup = self.config.warmup * total

        def rate(step: int) -> float:
            return max(min((step + 1) / (warmup + 1), (total - step) / max(total - warmup, 1)), 0)

        scheduler = torch.optim.lr_scheduler.LambdaLR(optimiser, rate if np.isfinite(total) else lambda _: 1.0)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch.to(device) if isinstance(batch, Batch) and device.type != "cpu" else batch

    def on_train_epoch_start(self) -> None:
        # Checkpoints hold no generator state, so a resumed fit is exact only if each epoch seeds itself.
        entropy = [self.seed, self.current_epoch, *filter(None, [self.global_rank])]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        self.network.train()

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        loader = self.trainer.train_dataloader
        if isinstance(loader, Loader) and loader.held and batch_idx % loader.batches_a_pass == 0:
            number = self.current_epoch * loader.passes + batch_idx // loader.batches_a_pass
            if number and number == loader.joining_pass:
                self._calibrate(loader)

    def _calibrate(self, loader: Loader) -> None:
        self.network.calibrate(loader.early_rows, [loader.rows[index] for index in loader.held])
        self.network.train()

    def training_step(self, batch: Batch) -> Tensor:
        if self.recipe.augment:
            batch = self.recipe.augment(batch)
        embedded = self.network.embeddings(batch.ids)
        if self.config.adversarial:
            embedded = embedded + self.config.adversarial * self._worst_direction(embedded, batch)
        loss = self._loss(embedded, batch)
        self.losses.append(loss.detach())
        if self.logs_after(self.global_step + 1):
            rate = self.trainer.optimizers[0].param_groups[0]["lr"]
            self.log_dict({"train/step_loss": loss.detach(), "train/lr": rate}, batch_size=batch.size, prog_bar=True)
        loss = loss * batch.weight
        return loss + self.recipe.penalty(self.network) if self.recipe.penalty else loss

    def _loss(self, embedded: Tensor, batch: Batch) -> Tensor:
        logits = self.network(embedded, batch)
        assert batch.intents is not None
        loss = self.network.intent_loss(logits.intents, batch.intents)
        if batch.domains is not None:
            loss = loss + cross_entropy(logits.domains, batch.domains)
        if batch.tags is not None:
            loss = loss + self.network.slot_weight * cross_entropy(logits.tags, batch.tags, ignore_index=UNMARKED)
        return loss

    def _worst_direction(self, embedded: Tensor, batch: Batch) -> Tensor:
        """The change of length one to each window's embeddings that raises the loss fastest."""
        embedded = embedded.detach().requires_grad_()
        (slope,) = torch.autograd.grad(self._loss(embedded, batch), embedded)
        return torch.cat([window / window.norm().clamp(min=1e-12) for window in slope.split(batch.widths)])

    def logs_after(self, steps: int) -> bool:
        """Logging every step would cost half a millisecond each."""
        return steps % max(int(vars(self.trainer)["log_every_n_steps"]), 1) == 0

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimiser under mixed precision.
        dense = [p for p in self.network.parameters() if p.grad is not None and not p.grad.is_sparse]
        torch.nn.utils.clip_grad_norm_(dense, self.config.clip, foreach=bool(dense))

    def on_train_epoch_end(self) -> None:
        if self.losses:
            self.log("train/loss", torch.stack(self.losses).mean(), sync_dist=True)
            self.losses.clear()

    def on_train_end(self) -> None:
        loader = self.trainer.train_dataloader
        batches = self.global_step * self.trainer.accumulate_grad_batches
        if isinstance(loader, Loader) and 0 < batches <= loader.joining_pass * loader.batches_a_pass:
            self._calibrate(loader)  # it was stopped early
        self.finish()

    def on_validation_epoch_start(self) -> None:
        self._start_scoring(self.trainer.val_dataloaders)

    def on_test_epoch_start(self) -> None:
        self._start_scoring(self.trainer.test_dataloaders)

    def validation_step(self, rows: list[Utterance]) -> None:
        gold, predicted = zip(*comparable(rows, self._answers([row.text for row in rows])), strict=True)
        self.metrics[0].update(predicted, gold)

    def test_step(self, rows: list[Utterance]) -> None:
        self.validation_step(rows)

    def on_validation_epoch_end(self) -> None:
        self._log_scores("valid")

    def on_test_epoch_end(self) -> None:
        self._log_scores("test")

    def predict_step(self, texts: list[str]) -> list[dict[str, Any]]:
        """The fields of the rows that the `predict` command writes."""
        return [record_of(row) for row in self._answers(texts)]

    def _answers(self, texts: list[str]) -> list[Utterance]:
        with torch.autocast(self.device.type, enabled=False):  # so that they are those of the saved model
            return self.network.predict(texts)

    def _start_scoring(self, loader: Any) -> None:
        gold = loader.dataset
        names, domains = self.network.labels.metrics_on(gold), sorted({row.domain for row in gold if row.domain})
        self.metrics = [UtteranceMetrics(names, domains).to(self.device)]  # in a list, to stay out of the weights

    def _log_scores(self, part: str) -> None:
        self.scores = {name: value.item() for name, value in self.metrics.pop().compute().items()}
        self.log_dict({f"{part}/{name}": value for name, value in self.scores.items()}, prog_bar=True, sync_dist=True)


def read_checkpoint(path: Path) -> dict[str, Any]:
    """A Lightning checkpoint, which is a zip file, if its checksums hold. Nothing in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip() is None:
                return dict(torch.load(path, map_location="cpu", weights_only=True, mmap=True))
    except (zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError, EOFError):
        pass
    raise UserError(f"{path} is damaged, or is not a Lightning checkpoint of plain weights.")
