"""Embeddings in a few bits a weight, by vector quantisation."""

import torch
from torch import Tensor, nn

_CODES = 256
_SAMPLE = 30_000
_ROUNDS = 12
_AT_ONCE = 1024


class QuantisedEmbedding(nn.Module):
    """One byte stands for each run of `group` weights: the nearest of 256 centres that k-means found.

    Columns and rows are standardised first, so that one set of centres serves them all.
    """

    def __init__(self, weight: Tensor, group: int) -> None:
        super().__init__()
        weight = weight.detach().cpu()
        self.size = weight.shape[1]
        group = next(each for each in range(group, 0, -1) if self.size % each == 0)
        self.mean, self.spread = weight.mean(dim=0), weight.std(dim=0).clamp(min=1e-8)
        standard = (weight - self.mean) / self.spread
        self.scales = standard.square().mean(dim=1, keepdim=True).sqrt().clamp(min=1e-3).half()
        runs = (standard / self.scales).reshape(-1, group)
        self.centres = _k_means(runs)
        self.codes = _nearest(runs, self.centres).to(torch.uint8).view(len(weight), -1)

    def forward(self, ids: Tensor) -> Tensor:
        runs = self.centres[self.codes[ids].long()]
        return runs.reshape(-1, ids.shape[1], self.size) * self.scales[ids].float() * self.spread + self.mean

    def dequantised(self) -> Tensor:
        """The weights as they come back."""
        return self.forward(torch.arange(len(self.codes))[None])[0]


def _k_means(points: Tensor) -> Tensor:
    sample = points[torch.randperm(len(points), generator=torch.Generator().manual_seed(0))[:_SAMPLE]]
    # Normal points are best served by centres that are spread wider than themselves.
    centres: Tensor = sample[:_CODES] * (1 + 2 / points.shape[1]) ** 0.5
    for _ in range(_ROUNDS):
        nearest = _nearest(sample, centres)
        counts = nearest.bincount(minlength=len(centres))[:, None]
        means = torch.zeros_like(centres).index_add(0, nearest, sample) / counts.clamp(min=1)
        centres = torch.where(counts > 0, means, centres)
    return centres


def _nearest(points: Tensor, centres: Tensor) -> Tensor:
    """Into arrays that are made once: small results kept between large temporaries would fragment the heap."""
    lengths, nearest = centres.square().sum(dim=1), torch.empty(len(points), dtype=torch.long)
    distances = torch.empty(_AT_ONCE, len(centres))
    for part, found in zip(points.split(_AT_ONCE), nearest.split(_AT_ONCE), strict=True):
        own = torch.addmm(lengths, part, centres.T, alpha=-2, out=distances[: len(part)])
        own.numpy().argmin(axis=1, out=found.numpy())
    return nearest
