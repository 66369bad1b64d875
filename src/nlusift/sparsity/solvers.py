"""Two ways to minimise `loss + λ Σ_i ‖E_i‖₂` (Shen et al., Eq. 1)."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from nlusift.models.network import Network

_EPSILON = 1e-8
_LEAST_DAMPING = 3e-3
_FADE_STEPS = 50


def group_lasso(embeddings: Tensor) -> Tensor:
    """Eq. 1, smoothed as in section 3.3."""
    return (embeddings.square().sum(dim=1) + _EPSILON).sqrt().sum()


class ThresholdedAdam(torch.optim.Adam):
    """The paper's optimiser, for the smoothed penalty: Adam, with embedding weights below τ zeroed after each step."""

    def __init__(self, network: Network, lr: float, tau: float) -> None:
        super().__init__([p for p in network.parameters() if p.requires_grad], lr, fused=True)
        self.embeddings, self.tau = network.embeddings, tau

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = super().step(closure)
        if self.tau:
            self.embeddings.weight.data = nn.functional.hardshrink(self.embeddings.weight.data, self.tau)
        return loss


class GroupDualAveraging(torch.optim.Adam):
    """Follow-the-regularised-leader on the embedding's rows, and Adam on whatever else may move.

    Each row keeps `z`, the sum of its gradients less a pull toward where it has been. The row is exactly zero while
    `‖z‖ ≤ λt`, which is to say while its mean gradient is weaker than the penalty.
    """

    def __init__(self, network: Network, lr: float, lam: float, row_step: float) -> None:
        self.embeddings, self.lam, self.row_step = network.embeddings, lam, row_step
        self.embeddings.sparse = True
        weight = self.embeddings.weight
        others = [p for p in network.parameters() if p.requires_grad and p is not weight]
        super().__init__([{"params": others}], lr, fused=True)
        self.steps = 0
        # Damping stops a first, tiny gradient from taking a full step, and lets the largest row fade over some steps
        # rather than vanish at once, which would wreck the network before it could object.
        self.damping = max(_LEAST_DAMPING, row_step * lam * _FADE_STEPS / max(weight.norm(dim=1).max().item(), 1e-6))
        self.squares = torch.zeros_like(weight[:, :1])  # [rows, 1]: the sum of each row's squared gradient norms
        self.z = -weight.detach() * self._stiffness(self.squares)  # so that the rows start where phase 1 left them

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = super().step(closure)
        weight = self.embeddings.weight
        assert weight.grad is not None
        gradient, weight.grad = weight.grad.coalesce(), None
        rows, values = gradient.indices()[0], gradient.values()
        with torch.no_grad():
            before = self._stiffness(self.squares[rows])
            self.squares[rows] += values.square().sum(dim=1, keepdim=True)
            self.z[rows] += values - (self._stiffness(self.squares[rows]) - before) * weight[rows]
            self.steps += 1
            norms = self.z.norm(dim=1, keepdim=True).clamp(min=1e-20)
            kept = (1 - self.lam * self.steps / norms).clamp(min=0)
            torch.mul(self.z, -kept / self._stiffness(self.squares), out=weight)
        return loss

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "rows": (self.z, self.squares, self.steps, self.damping)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        z, squares, self.steps, self.damping = state_dict["rows"]
        self.z.copy_(z)
        self.squares.copy_(squares)

    def _stiffness(self, squares: Tensor) -> Tensor:
        """The inverse of a row's step size."""
        return (self.damping + squares.sqrt()) / self.row_step
