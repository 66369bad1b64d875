"""Multi-head attention within each window of a packed batch."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from nlusift.models.batch import to_device

_SUBWORDS_A_GRID = 400


class PackedAttention:
    """Pads neighbouring windows to one width, in several grids where a long window would pad many short ones."""

    def __init__(self, widths: Tensor, heads: int, device: torch.device) -> None:
        several = device.type == "cpu" and widths.min() < widths.max()
        parts = widths.chunk(int(widths.sum()) // _SUBWORDS_A_GRID + 1 if several else 1)
        self.grids = [_Grid(part, heads, device) for part in parts]

    def __call__(self, query: Tensor, key: Tensor, value: Tensor, dropout: nn.Dropout) -> Tensor:
        """Each is [subwords, size], but for a `query` of one row a window."""
        if len(self.grids) == 1:
            return self.grids[0].attend(query, key, value, dropout)
        subwords = [len(grid.places) for grid in self.grids]
        asking = subwords if len(query) == len(key) else [len(grid.real) for grid in self.grids]
        parts = zip(self.grids, query.split(asking), key.split(subwords), value.split(subwords), strict=True)
        return torch.cat([grid.attend(query, key, value, dropout) for grid, query, key, value in parts])


class _Grid:
    def __init__(self, widths: Tensor, heads: int, device: torch.device) -> None:
        self.heads = heads
        real = torch.arange(int(widths.max())) < widths[:, None]
        self.real = to_device(real, device)  # [windows, widest]
        self.places = to_device(real.flatten().nonzero().squeeze(1), device)  # [subwords]: each subword's cell
        self.ragged = len(self.places) < self.real.numel()

    def attend(self, query: Tensor, key: Tensor, value: Tensor, dropout: nn.Dropout) -> Tensor:
        padded = self.ragged and len(query) == len(key)
        query, key, value = self._spread(query, padded), *(self._spread(each, self.ragged) for each in (key, value))
        mask = self.real[:, None, None, :] if self.ragged else None
        if dropout.training:  # no fused kernel drops out on a CPU, and a GPU's are not sure to repeat their gradients
            scores = (query * query.shape[3] ** -0.5) @ key.mT
            context = dropout((scores if mask is None else scores.masked_fill_(~mask, -torch.inf)).softmax(3)) @ value
        else:
            context = scaled_dot_product_attention(query, key, value, mask)
        context = context.transpose(1, 2).flatten(2).flatten(0, 1)
        return context.index_select(0, self.places) if padded else context  # type: ignore[no-any-return]

    def _spread(self, states: Tensor, pad: bool) -> Tensor:
        """[rows, size] -> [windows, heads, rows a window, size / heads]."""
        if pad:
            states = states.new_zeros(self.real.numel(), states.shape[1]).index_copy_(0, self.places, states)
        return states.view(len(self.real), -1, self.heads, states.shape[1] // self.heads).transpose(1, 2)
