"""Dropout without `torch.dropout`, whose Bernoulli draws take up to a tenth of a training step on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if self.training and 0 < self.p < 1 and input.device.type == "cpu":
            return input * torch.rand_like(input).ge_(self.p).div_(1 - self.p)
        return super().forward(input)


def replace_dropouts(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p).train(child.training))
