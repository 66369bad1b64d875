"""The ways in which a method may change training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from nlusift.models.batch import Batch
from nlusift.models.network import Network
from nlusift.models.settings import TrainingConfig


def adamw(network: Network, config: TrainingConfig) -> Optimizer:
    return torch.optim.AdamW(network.parameter_groups(), config.lr, weight_decay=config.weight_decay, fused=True)


@dataclass(frozen=True)
class Recipe:
    optimiser: Callable[[Network, TrainingConfig], Optimizer] = adamw
    penalty: Callable[[Network], Tensor] | None = None
    augment: Callable[[Batch], Batch] | None = None
    validate: bool = True
    """Whether to score each epoch on the validation rows and keep the best, rather than the last."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Its functions are mostly closures, and DDP's processes need them too."""
        import cloudpickle

        return _unpacked, (cloudpickle.dumps(vars(self)),)


def _unpacked(fields: bytes) -> Recipe:
    import cloudpickle

    return Recipe(**cloudpickle.loads(fields))
