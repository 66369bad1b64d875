"""The one training loop."""

import logging
import math
import signal
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint

from nlusift.atomic import atomic
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models.network import Network
from nlusift.models.progress import progress_bar
from nlusift.models.runtime import prepare, uses_bf16
from nlusift.models.settings import RuntimeSettings, TrainingConfig
from nlusift.training.loader import Loader
from nlusift.training.module import Curve, Module, Recipe

__all__ = ["Curve", "Recipe", "fit"]

N = TypeVar("N", bound=Network)

logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
logging.getLogger("lightning_fabric").setLevel(logging.WARNING)


def fit(
    build: Callable[[], N],
    train: Sequence[Utterance],
    valid: Sequence[Utterance],
    schedule: TrainingConfig,
    seed: int,
    *,
    recipe: Recipe | None = None,
    runtime: RuntimeSettings | None = None,
    scratch: Path | None = None,
    name: str = "fit",
) -> tuple[N, Curve]:
    """Build a network under the seed and train it. Given `scratch`, an interrupted fit goes on from its last epoch."""
    runtime = runtime or RuntimeSettings()
    device = prepare(runtime)
    torch.manual_seed(seed)
    network = build()
    loader = Loader(network, train, schedule, seed, lambda: module.current_epoch)
    module: Module = Module(network, valid, schedule, recipe or Recipe(), seed, loader.passes)
    with network.limited_to([*loader.encoded, *network.encode([row.text for row in valid])]):
        _run(module, loader, runtime, device, scratch / "epoch.ckpt" if scratch else None, name)
        if not math.isfinite(module.curve[-1]["loss"]):
            raise UserError(f"Training diverged: the loss is {module.curve[-1]['loss']}. Lower the learning rate.")
        if module.best is not None:
            network.load_state_dict(module.best)
    return network.to(device).eval(), module.curve


def _run(
    module: Module, loader: Loader, runtime: RuntimeSettings, device: torch.device, resume: Path | None, name: str
) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        trainer = Trainer(
            accelerator=device.type,
            devices=1,
            precision="bf16-mixed" if uses_bf16(runtime, device, wide=module.network.wide) else "32-true",
            max_epochs=loader.rounds,
            callbacks=[_Progress(name, runtime.progress), _SaveEachEpoch(resume)],
            plugins=[LightningEnvironment()],  # a job under Slurm is still one process
            logger=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            trainer.fit(module, loader, ckpt_path=resume if resume and resume.exists() else None, weights_only=True)
        except SystemExit:
            # Lightning answers SIGTERM by exiting with 0, and Ctrl-C by exiting and ignoring the next one.
            if trainer.received_sigterm:
                raise SystemExit(128 + signal.SIGTERM) from None
            signal.signal(signal.SIGINT, on_interrupt)
            raise KeyboardInterrupt from None
    if trainer.received_sigterm:
        raise SystemExit(128 + signal.SIGTERM)


class _SaveEachEpoch(Checkpoint):
    def __init__(self, path: Path | None) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.path and not trainer.should_stop and trainer.current_epoch + 1 != trainer.max_epochs:
            with atomic(self.path) as draft:
                trainer.save_checkpoint(draft, weights_only=False)


class _Progress(Callback):
    """One bar for the whole fit, so that its time left is the fit's and not the epoch's."""

    def __init__(self, name: str, shown: bool) -> None:
        self.name, self.shown = name, shown

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        total = int(trainer.estimated_stepping_batches)
        self.bar = progress_bar(total, self.name, "step", shown=self.shown, initial=trainer.global_step)

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self.bar.update()

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar.close()
