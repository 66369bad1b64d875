"""A transformer cut down to fewer and narrower layers, from which distillation starts."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nlusift.models.transformer import Transformer

_NEURONS_KEPT = 2 / 3
_PROBED = 512


def layer_count(network: Transformer) -> int | None:
    """None for an architecture whose layers cannot be dropped, such as one that shares them."""
    layers = _layers(network)
    return None if layers is None else len(layers)


def cut_down(network: Transformer, layers: int, texts: Sequence[str]) -> None:
    """Keep evenly spaced layers from first to last, and in each the feed-forward neurons that matter on the texts."""
    blocks = _layers(network)
    assert blocks is not None
    kept = {math.ceil(place * (len(blocks) - 1) / max(layers - 1, 1)) for place in range(layers)}
    _narrow(network, [blocks[index] for index in sorted(kept)], texts[:_PROBED])
    for index in reversed(range(len(blocks))):
        if index not in kept:
            del blocks[index]
    network.hf_model.config.num_hidden_layers = layers


def _layers(network: Transformer) -> nn.ModuleList | None:
    count = network.hf_model.config.num_hidden_layers
    lists = (module for module in network.hf_model.modules() if isinstance(module, nn.ModuleList))
    return next((each for each in lists if len(each) == count), None)


def _narrow(network: Transformer, blocks: Sequence[nn.Module], texts: Sequence[str]) -> None:
    """A neuron matters by how far it varies its layer's output. A dropped one leaves its mean in the bias."""
    pairs = [pair for block in blocks if (pair := _feed_forward(block, network.hf_model.config.hidden_size))]
    moments: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        values = inputs[0].flatten(0, -2).float()
        sums = torch.stack([torch.ones_like(values).sum(dim=0), values.sum(dim=0), values.square().sum(dim=0)])
        moments[layer] = moments.get(layer, 0) + sums

    hooks = [down.register_forward_pre_hook(note) for _, down in pairs]
    network.embed(texts)
    for hook in hooks:
        hook.remove()
    for up, down in pairs:
        _, mean, square = moments[down] / moments[down][0]
        weight = down.weight.detach()
        importance = (square - mean**2) * weight.square().sum(dim=0)
        kept = importance.topk(round(_NEURONS_KEPT * len(importance))).indices.sort().values
        down.bias = nn.Parameter(down.bias.detach() + weight @ mean.index_fill(0, kept, 0))
        down.weight = nn.Parameter(weight[:, kept])
        up.weight, up.bias = nn.Parameter(up.weight.detach()[kept]), nn.Parameter(up.bias.detach()[kept])
        up.out_features = down.in_features = len(kept)


def _feed_forward(block: nn.Module, size: int) -> tuple[nn.Linear, nn.Linear] | None:
    """A plain one, of two layers with biases."""
    wide = [m for m in block.modules() if isinstance(m, nn.Linear) and max(m.in_features, m.out_features) > size]
    plain = len(wide) == 2 and wide[0].out_features == wide[1].in_features and all(m.bias is not None for m in wide)
    return (wide[0], wide[1]) if plain else None
