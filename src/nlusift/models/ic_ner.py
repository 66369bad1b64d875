"""The joint model of Schroedl et al., section 5.2: a shared encoder, a domain head, and two heads for each domain."""

from pathlib import Path
from typing import Any, Protocol, Self

import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from nlusift.data.tags import OUTSIDE
from nlusift.models import unpadded
from nlusift.models.batch import Batch, longs, to_device
from nlusift.models.card import Card
from nlusift.models.dropout import Dropout
from nlusift.models.labels import Labels
from nlusift.models.network import Logits
from nlusift.models.pretrained import load_encoder
from nlusift.models.transformer import Transformer

_HEADS_FILE = "heads.safetensors"
_NEVER = -1e4
"""The logit of a label outside the domain: finite, so that it survives mixed precision."""


class Sizes(Protocol):
    @property
    def max_length(self) -> int: ...
    @property
    def head_size(self) -> int: ...
    @property
    def head_lr(self) -> float: ...
    @property
    def dropout(self) -> float: ...


def _head(settings: Sizes, size: int, labels: int) -> nn.Module:
    return nn.Sequential(
        Dropout(settings.dropout),
        nn.Linear(size, settings.head_size),
        nn.GELU(),
        nn.Linear(settings.head_size, labels),
    )


class RoutedHeads(nn.Module):
    """A head for each domain, answering in the columns of all domains' labels."""

    def __init__(self, settings: Sizes, size: int, labels: list[str], own: list[list[str]]) -> None:
        super().__init__()
        # [domains, labels]. A domain's labels come in the order of all labels.
        self.own = torch.tensor([[label in domain for label in labels] for domain in own])
        self.heads = nn.ModuleList(_head(settings, size, len(domain)) for domain in own)

    def forward(self, states: Tensor, routes: Tensor) -> Tensor:
        """`routes`, each row's domain, is on the CPU."""
        logits = torch.full((len(states), self.own.shape[1]), _NEVER, device=states.device)
        if not len(states):
            return logits
        order = routes.argsort(stable=True)
        parts = states.index_select(0, to_device(order, states.device)).split(routes.bincount().tolist())
        answers = [head(part).flatten() for head, part in zip(self.heads, parts, strict=False) if len(part)]
        rows, columns = self.own[routes[order]].nonzero(as_tuple=True)
        cells = to_device(order[rows], states.device), to_device(columns, states.device)
        return logits.index_put_(cells, torch.cat(answers).float())


class IcNer(Transformer):
    def __init__(self, settings: Sizes, labels: Labels, folder: Path) -> None:
        super().__init__(labels, load_encoder(folder), folder, settings.max_length)
        self.head_lr = settings.head_lr
        size = self.hf_model.config.hidden_size
        domains = list(labels.domains.values()) or [labels]  # a corpus without domains is one domain
        self.heads = nn.ModuleDict(
            {"intents": RoutedHeads(settings, size, labels.intents, [d.intents for d in domains])}
        )
        if labels.tags:
            self.heads["tags"] = RoutedHeads(settings, size, labels.tags, [d.tags or [OUTSIDE] for d in domains])
        if labels.domains:
            self.heads["domains"] = _head(settings, size, len(domains))

    @classmethod
    def restore(cls, settings: Sizes, folder: Path) -> Self:
        network = cls(settings, Card.read(folder).labels, folder)
        load_model(network.heads, folder / _HEADS_FILE)
        return network

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_model(self.heads, str(folder / _HEADS_FILE))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return self.groups_with_head(list(self.heads.parameters()), self.head_lr)

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        if self.packs:
            first, states = unpadded.encode(self.hf_model, embedded, batch, first_only=batch.anchors is None)
        else:
            states = self.states(embedded, batch)
            first = states[:: batch.widths[0]]
        first = batch.by_utterance(first)
        domains, routes = None, torch.zeros(batch.size, dtype=torch.long)
        if self.labels.domains:
            domains = self.heads["domains"](first)
            # Training routes by the gold domain, and prediction by the domain head.
            routes = (domains.argmax(dim=1) if batch.domains is None else batch.domains).cpu()
        tags = None
        if batch.anchors is not None:
            token_routes = routes.repeat_interleave(longs(batch.token_counts))
            tags = self.heads["tags"](states[batch.anchors], token_routes)
        return Logits(self.heads["intents"](first, routes), first, tags, domains)
