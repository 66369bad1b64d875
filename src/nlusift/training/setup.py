"""How a fit is run and watched. Free of torch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nlusift.models.settings import RuntimeSettings

OnLog = Callable[[dict[str, float]], None]


@dataclass(frozen=True)
class Setup:
    runtime: RuntimeSettings = field(default_factory=RuntimeSettings)
    name: str = "fit"
    scratch: Path | None = None
    """Given one, an interrupted fit goes on from its last epoch."""
    on_log: OnLog | None = None
    """Takes, as they come, `step` with `step_loss` and `lr`, or with an epoch's `epoch`, `loss` and `valid_METRIC`."""
    trainer: Mapping[str, Any] = field(default_factory=dict)
    """Arguments of Lightning's `Trainer`."""
    callbacks: Sequence[Any] = ()
    loggers: Sequence[Any] = ()
    ckpt_path: Path | None = None
