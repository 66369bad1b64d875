"""Which words keep a vector of their own, which share one, and which are dropped."""

from collections.abc import Mapping

import torch
from torch import Tensor

from nlusift.models.recurrent import Recurrent

_OWN, _DROPPED = -1, 0
_ROUNDS = 20


def quantised(network: Recurrent, counts: Mapping[str, int], size: int, shared: int) -> Recurrent:
    """A copy with at most `size` vectors, `shared` of them for groups of words, that moves the words least.

    This is k-means with outliers. Moving a word to the nearest centre costs √count × distance², and the words that
    would cost most stay where they are. One centre is the zero of an unknown word.
    """
    vectors = network.embeddings.weight.detach()[1:].cpu()
    weights = torch.tensor([counts[word] for word in network.vocabulary]).sqrt()

    def assign(centres: Tensor) -> tuple[Tensor, Tensor]:
        distances, nearest = torch.cdist(vectors, centres).min(dim=1)
        costs = weights * distances.square()
        own = costs.topk(size - shared).indices
        return costs.index_fill(0, own, 0), nearest.index_fill(0, own, _OWN)

    centres = torch.zeros_like(vectors[:1])
    for _ in range(shared):  # k-means++
        centres = torch.cat([centres, vectors[(assign(centres)[0] + 1e-20).multinomial(1)]])
    for _ in range(_ROUNDS):
        members = (assign(centres)[1] == torch.arange(1, len(centres))[:, None]) * weights  # [shared, words]
        centres[1:] = members @ vectors / members.sum(dim=1, keepdim=True).clamp(min=1)

    places: dict[int, list[str]] = {place: [] for place in range(_OWN, len(centres))}
    for word, place in zip(network.vocabulary, assign(centres)[1].tolist(), strict=True):
        places[place].append(word)
    used = [place for place, group in places.items() if place > _DROPPED and group]
    copy = network.with_vocabulary(places[_OWN], [places[place] for place in used])
    copy.embeddings.weight.detach()[1 + len(places[_OWN]) :] = centres[used]
    return copy
