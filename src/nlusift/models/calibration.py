"""A cosine head's scale and scope threshold, from the training rows alone."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

USUAL_SCALE = 20.0
FALSE_REJECTIONS = 0.05


def _left_out(vectors: Tensor, intents: Tensor) -> Tensor:
    """Each row's cosine with each intent's mean, where its own intent's mean is made without it."""
    sums = torch.zeros(int(intents.max()) + 1, vectors.shape[1]).index_add(0, intents, vectors)
    own = (vectors * normalize(sums[intents] - vectors)).sum(dim=1)
    return (vectors @ normalize(sums).T).scatter(1, intents[:, None], own[:, None])


def scale(vectors: Tensor, intents: Tensor, own: slice) -> float:
    cosines = _left_out(vectors, intents)[own]
    return float(min(torch.logspace(0.7, 2, 60), key=lambda s: float(cross_entropy(s * cosines, intents[own]))))


def threshold(vectors: Tensor, intents: Tensor, own: slice, in_scope: Tensor) -> float:
    nearest = torch.cat([(part @ vectors.T).topk(2).values[:, 1] for part in vectors.split(1024)])
    scores = (nearest + _left_out(vectors, intents).amax(dim=1)) / 2
    return float(scores[own].quantile(FALSE_REJECTIONS))
