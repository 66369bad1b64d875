"""What `fit` adds to every trainer: its history and best weights, its resume checkpoint, and its progress."""

import json
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint
from torch import Tensor

from nlusift.atomic import atomic
from nlusift.models.progress import progress_bar
from nlusift.training.module import NluModule
from nlusift.training.setup import OnLog

Curve = list[dict[str, float]]
"""Each epoch's training loss and validation metrics."""


class History(Checkpoint):
    """Notes the curve, keeps the best epoch's weights, stops when patience ends, and saves each epoch for resuming.

    As a `Checkpoint` it runs after the module has logged the epoch.
    """

    def __init__(self, passes: int, keep_best: bool, resume: Path | None, result: Path, on_log: OnLog | None) -> None:
        self.passes, self.keep_best, self.resume, self.result, self.on_log = passes, keep_best, resume, result, on_log
        self.curve: Curve = []
        self.best: dict[str, Tensor] | None = None

    def state_dict(self) -> dict[str, Any]:
        return {"curve": self.curve, "best": self.best}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.curve, self.best = state_dict["curve"], state_dict["best"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        for epoch in self.curve if self.on_log else ():
            self._tell(epoch, int(epoch["epoch"] / self.passes * trainer.global_step / len(self.curve)))

    def on_train_batch_end(self, trainer: Trainer, pl_module: Any, *_: Any, **__: Any) -> None:
        if self.on_log and pl_module.logs_after(trainer.global_step):
            logged = trainer.callback_metrics
            if "train/lr" in logged:
                self._tell({name: logged[f"train/{name}"].item() for name in ("step_loss", "lr")}, trainer.global_step)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, NluModule)
        scores, pl_module.scores = pl_module.scores, {}
        loss = trainer.callback_metrics["train/loss"].item()
        epoch = {"epoch": (trainer.current_epoch + 1) * self.passes, "loss": loss}
        self.curve.append(epoch | {f"valid_{name}": value for name, value in scores.items()})
        self._tell(self.curve[-1], trainer.global_step)
        if self.keep_best and scores:
            monitor = "valid_sentence_acc" if "sentence_acc" in scores else "valid_intent_acc"
            so_far = [epoch[monitor] for epoch in self.curve if monitor in epoch]
            if so_far[-1] == max(so_far):  # a tie goes to the later epoch, whose rate was lower
                self.best = {name: value.to("cpu", copy=True) for name, value in pl_module.state_dict().items()}
            patience = pl_module.config.patience
            if patience and len(so_far) - 1 - so_far.index(max(so_far)) >= patience:
                trainer.should_stop = True
        if self.resume and not trainer.should_stop and trainer.current_epoch + 1 != trainer.max_epochs:
            portable, pl_module.portable = pl_module.portable, False
            if trainer.is_global_zero:
                with atomic(self.resume) as draft:
                    trainer.save_checkpoint(draft, weights_only=False)
            else:
                trainer.save_checkpoint(self.resume, weights_only=False)  # it writes nothing, but must take part
            pl_module.portable = portable

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.best is not None:
            pl_module.load_state_dict(self.best)
        if trainer.is_global_zero:  # which under DDP is not the process that called `fit`
            self.result.write_text(json.dumps(self.curve), encoding="utf-8")

    def _tell(self, values: dict[str, float], step: int) -> None:
        if self.on_log:
            self.on_log({"step": step, **values})


class Progress(Callback):
    """One bar for the whole fit, so that its time left is the fit's and not the epoch's."""

    def __init__(self, name: str, shown: bool) -> None:
        self.name, self.shown = name, shown

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        total, shown = int(trainer.estimated_stepping_batches), self.shown and trainer.is_global_zero
        self.bar = progress_bar(total, self.name, "step", shown=shown, initial=trainer.global_step)

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        self.bar.update(trainer.global_step - self.bar.n)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar.close()
