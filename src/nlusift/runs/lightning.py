"""The groups `trainer`, `callbacks` and `logger`. Lightning itself is imported only to make its objects."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from hydra.errors import HydraException
from hydra.utils import instantiate
from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from nlusift.config.overrides import typed
from nlusift.errors import UserError
from nlusift.plugins import code_of, configured_class
from nlusift.settings import Settings

CHECKPOINTS_FOLDER = "checkpoints"
LOGS_FOLDER = "logs"

_LIGHTNING = "pytorch_lightning."

CountOrShare = Annotated[PositiveInt | Annotated[float, Field(gt=0, le=1)], BeforeValidator(typed)]
"""As in Lightning, 1 is one batch and 1.0 is all of them."""


class TrainerSettings(Settings):
    """Arguments of Lightning's `Trainer`. None leaves one to the model's settings and to `runtime`."""

    name: str = "default"
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] | None = None
    devices: PositiveInt | list[NonNegativeInt] | Literal["auto", "-1", -1] | None = None
    strategy: str | None = None
    sync_batchnorm: bool | None = None
    precision: str | int | None = None
    max_epochs: PositiveInt | None = None
    min_epochs: PositiveInt | None = None
    max_steps: PositiveInt | None = None
    min_steps: PositiveInt | None = None
    max_time: str | None = None
    accumulate_grad_batches: PositiveInt | None = None
    gradient_clip_val: PositiveFloat | None = None
    limit_train_batches: CountOrShare | None = None
    limit_val_batches: CountOrShare | None = None
    check_val_every_n_epoch: PositiveInt | None = None
    fast_dev_run: bool | None = None
    deterministic: bool | Literal["warn"] | None = None
    benchmark: bool | None = None
    num_sanity_val_steps: NonNegativeInt | None = None
    log_every_n_steps: PositiveInt | None = None
    enable_progress_bar: bool | None = None
    enable_model_summary: bool | None = None
    detect_anomaly: bool | None = None
    profiler: Literal["simple", "advanced", "pytorch"] | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name"}, exclude_none=True)


def _by_name(nodes: Any) -> Any:
    """A config may also be one `_target_` or a list of them, and `null` takes an entry out."""
    if isinstance(nodes, Mapping) and "_target_" in nodes:
        nodes = [nodes]
    if isinstance(nodes, list) and all(isinstance(node, Mapping) for node in nodes):
        return {f"{str(node.get('_target_')).rpartition('.')[2]}_{place}": node for place, node in enumerate(nodes)}
    return {name: node for name, node in nodes.items() if node is not None} if isinstance(nodes, Mapping) else nodes


def _with_targets(nodes: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    for name, node in nodes.items():
        if not isinstance(node.get("_target_"), str):
            raise ValueError(f"The callback or logger {name} has no _target_; choose its config, or name its class.")
    # Lightning ships the same classes under two names, and a Trainer takes only those of its own package.
    return {
        name: node | {"_target_": re.sub(r"^lightning\.pytorch\.", _LIGHTNING, node["_target_"])}
        for name, node in nodes.items()
    }


Components = Annotated[dict[str, dict[str, Any]], BeforeValidator(_by_name), AfterValidator(_with_targets)]
"""Callbacks or loggers by name, each a `_target_` with its arguments."""


def outside_code(nodes: Components) -> dict[str, dict[str, str]]:
    """What tells the user's own callbacks from their earlier versions."""
    own = {name: node["_target_"] for name, node in nodes.items() if not node["_target_"].startswith(_LIGHTNING)}
    return {
        name: {"_source_": code_of(configured_class(path, object)).get("_source_", "")} for name, path in own.items()
    }


def make_callbacks(nodes: Components, checkpoints: Path) -> list[Any]:
    return [_made(f"callbacks.{name}", node, dirpath=str(checkpoints)) for name, node in nodes.items()]


def make_loggers(nodes: Components, logs: Path, fit: str) -> list[Any]:
    return [_made(f"logger.{name}", node, save_dir=str(logs), name=fit) for name, node in nodes.items()]


def replay(nodes: Components, logs: Path, fit: str, curve: Sequence[Mapping[str, float]]) -> None:
    """Give loggers a fit that they did not see, under the names that the module logs."""
    for logger in make_loggers(nodes, logs, fit) if curve else ():
        for place, values in enumerate(curve):
            logger.log_metrics(dict(_as_logged(values)), step=max(int(values.get("step", place + 1)) - 1, 0))
        logger.finalize("success")


def _as_logged(values: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    for name, value in values.items():
        if name == "epoch":
            yield name, value - 1  # Lightning counts from 0.
        elif name != "step":
            yield name.replace("valid_", "valid/", 1) if name.startswith("valid_") else f"train/{name}", value


def _made(key: str, node: Mapping[str, Any], **defaults: str) -> Any:
    """`defaults` go to the arguments that the class has and the config leaves open."""
    takes = inspect.signature(configured_class(node["_target_"], object)).parameters
    filled = {name: value for name, value in defaults.items() if name in takes and node.get(name) is None}
    try:
        return instantiate({**node, **filled}, _convert_="all")
    except HydraException as error:
        raise UserError(f"{key} cannot be made: {error.__cause__ or error}") from None
