"""The one training loop."""

import contextlib
import gc
import json
import logging
import math
import signal
import tempfile
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Trainer
from pytorch_lightning.strategies import DDPStrategy

from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models.network import Network
from nlusift.models.runtime import place, prepare, uses_bf16
from nlusift.models.settings import TrainingConfig
from nlusift.training.callbacks import Curve, History, Progress
from nlusift.training.data import NluDataModule
from nlusift.training.module import NluModule, read_checkpoint
from nlusift.training.recipe import Recipe
from nlusift.training.setup import Setup

__all__ = ["Curve", "Recipe", "fit"]

N = TypeVar("N", bound=Network)

log = logging.getLogger(__name__)
logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
logging.getLogger("lightning_fabric").setLevel(logging.WARNING)

_LOG_EVERY = 20
_PRECISIONS = ("32-true", "16-mixed", "bf16-mixed")
_REFUSED = "Lightning refuses these trainer settings"


@torch.inference_mode(False)
@torch.enable_grad()
def fit(
    build: Callable[[], N],
    train: Sequence[Utterance],
    valid: Sequence[Utterance],
    config: TrainingConfig,
    seed: int,
    *,
    recipe: Recipe | None = None,
    **how: Any,
) -> tuple[N, Curve]:
    """Build a network under the seed and train it. `how` are the fields of `Setup`."""
    setup, recipe = Setup(**how), recipe or Recipe()
    options = dict(setup.trainer)
    # The module clips by itself, and the loader needs to know the number of passes.
    own = {"epochs": options.pop("max_epochs", None), "clip": options.pop("gradient_clip_val", None)}
    config = config.model_copy(update={key: value for key, value in own.items() if value})
    prepare(setup.runtime)
    torch.manual_seed(seed)
    network = build()
    if network.wide:  # an earlier fit's trainer and optimiser hold each other, and hundreds of megabytes
        gc.collect()
    keep_best = recipe.validate and network.needs_validation
    module = NluModule(network, config, seed, recipe)
    data = NluDataModule(train, valid if keep_best or setup.callbacks or setup.loggers else ())
    module.portable &= bool(setup.callbacks)
    place(network, setup.runtime)
    data.loader = loader = module.loader(train)
    network.cpu()
    options = {"max_epochs": loader.plan(), **options}
    # A user's own checkpoints hold all the embeddings, and typos may need any.
    used = [*(example.encoded for example in loader.examples), *network.encode([row.text for row in valid])]
    limit = contextlib.nullcontext() if setup.callbacks or setup.ckpt_path or config.typos else network.limited_to(used)
    with limit, tempfile.TemporaryDirectory() as name:
        result, resume = Path(name, "curve.json"), setup.scratch / "epoch.ckpt" if setup.scratch else None
        several = "strategy" in options or options.get("devices", 1) != 1
        history = History(loader.passes, keep_best, resume, result, None if several else setup.on_log)
        _run(module, data, history, setup, options | (_ddp(options) if several else {}))
        idle = not result.exists()  # from a checkpoint whose epochs are all done, Lightning calls no training hook
        curve: Curve = history.curve if idle else json.loads(result.read_bytes())
    if curve and not math.isfinite(curve[-1]["loss"]):
        raise UserError(f"Training diverged: the loss is {curve[-1]['loss']}. Lower the learning rate.")
    place(network, setup.runtime).zero_grad()
    if idle and history.best is not None:
        module.load_state_dict(history.best)
    if several or idle or history.best is not None:
        network.finish(train)
    for step, epoch in enumerate(curve, 1) if several and setup.on_log else ():
        assert setup.on_log is not None
        setup.on_log({"step": step * len(loader), **epoch})
    return network, curve


def _ddp(options: dict[str, Any]) -> dict[str, Any]:
    """Lightning's plain `ddp` would start the whole command again in each process."""
    if not str(options.get("strategy", "ddp")).startswith("ddp"):
        return {}
    return {"strategy": DDPStrategy(start_method="spawn", find_unused_parameters=True)}


def _run(module: NluModule, data: NluDataModule, history: History, setup: Setup, options: dict[str, Any]) -> None:
    device = prepare(setup.runtime)
    defaults: dict[str, Any] = {
        "accelerator": device.type,
        "devices": 1,
        "precision": "bf16-mixed" if uses_bf16(setup.runtime, device, wide=module.network.wide) else "32-true",
        "num_sanity_val_steps": 0,
        "log_every_n_steps": _LOG_EVERY,
        "enable_progress_bar": any("ProgressBar" in type(each).__name__ for each in setup.callbacks),
        "enable_model_summary": False,
    }
    on_interrupt = signal.getsignal(signal.SIGINT)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        try:
            trainer = Trainer(
                **defaults | options,
                callbacks=[*setup.callbacks, Progress(setup.name, setup.runtime.progress), history],
                logger=list(setup.loggers) or False,
                plugins=[LightningEnvironment()],  # a job under Slurm is still one process
                default_root_dir=history.result.parent,  # under Slurm, Lightning loads any hpc_ckpt_* that is here
            )
        except (MisconfigurationException, ValueError) as error:
            raise UserError(f"{_REFUSED}: {error}") from None
        if trainer.precision not in _PRECISIONS:
            raise UserError(f"The weights stay in 32 bits, so trainer.precision is one of {', '.join(_PRECISIONS)}.")
        try:
            trainer.fit(module, datamodule=data, ckpt_path=_start(history.resume, setup.ckpt_path), weights_only=True)
        except MisconfigurationException as error:
            raise UserError(f"{_REFUSED}: {error}") from None
        except torch.OutOfMemoryError:
            raise UserError(
                f"The GPU has no room for a batch of {module.config.batch_size} rows. Halve model.batch_size, and "
                "set trainer.accumulate_grad_batches=2 to take the same steps."
            ) from None
        except RuntimeError as error:
            if not str(error).startswith("Early stopping conditioned on"):
                raise
            raise UserError(f"{_REFUSED}: {error}") from None
        except SystemExit:
            # Lightning answers SIGTERM by exiting with 0, and Ctrl-C by exiting and ignoring the next one.
            if trainer.received_sigterm:
                raise SystemExit(128 + signal.SIGTERM) from None
            signal.signal(signal.SIGINT, on_interrupt)
            raise KeyboardInterrupt from None
    if trainer.received_sigterm:
        raise SystemExit(128 + signal.SIGTERM)


def _start(resume: Path | None, given: Path | None) -> Path | None:
    """The checkpoint to go on from: this fit's own last epoch if that is whole, else the user's."""
    if resume and resume.exists():
        try:
            if History.__qualname__ in read_checkpoint(resume).get("callbacks", ()):
                return resume
        except UserError:
            log.warning("The checkpoint of the interrupted fit is damaged, so the fit starts again.")
    if given:
        read_checkpoint(given)
    return given
