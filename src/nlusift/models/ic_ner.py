"""The joint model of Schroedl et al., section 5.2: a shared encoder, a domain head, and two heads for each domain."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from transformers import AutoModel

from nlusift.data.tags import OUTSIDE
from nlusift.data.utterance import Utterance
from nlusift.models import unpadded
from nlusift.models.batch import Batch, longs, to_device
from nlusift.models.card import Card
from nlusift.models.dropout import Dropout
from nlusift.models.labels import Labels
from nlusift.models.network import Logits
from nlusift.models.pretrained import load_weights, locate
from nlusift.models.settings import IcNerSettings
from nlusift.models.transformer import Transformer

_HEADS_FILE = "heads.safetensors"
_NEVER = -1e4
"""The logit of a label outside the domain: finite, so that it survives mixed precision."""


def _head(settings: IcNerSettings, size: int, labels: int) -> nn.Module:
    return nn.Sequential(
        Dropout(settings.dropout),
        nn.Linear(size, settings.head_size),
        nn.GELU(),
        nn.Linear(settings.head_size, labels),
    )


class RoutedHeads(nn.Module):
    """A head for each domain, answering in the columns of all domains' labels."""

    def __init__(self, settings: IcNerSettings, size: int, labels: list[str], own: list[list[str]]) -> None:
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
    def __init__(self, settings: IcNerSettings, labels: Labels, folder: Path) -> None:
        super().__init__(labels, load_weights(AutoModel, folder)[0], folder, settings.max_length)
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
    def build(cls, settings: IcNerSettings, train: Sequence[Utterance]) -> Self:
        return cls(settings, Labels.of(train, slots=True, domains=True), locate(settings.encoder))

    @classmethod
    def restore(cls, settings: IcNerSettings, folder: Path) -> Self:
        network = cls(settings, Card.read(folder).labels, folder)
        load_model(network.heads, folder / _HEADS_FILE)
        return network

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_model(self.heads, str(folder / _HEADS_FILE))

    def parameter_groups(self) -> list[dict[str, Any]]:
        fresh = set(self.heads.parameters())
        groups = [{**g, "params": [p for p in g["params"] if p not in fresh]} for g in super().parameter_groups()]
        return [*groups, {"params": list(self.heads.parameters()), "lr": self.head_lr}]

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        if self.needs_one_width:
            grid = self.hf_model(inputs_embeds=embedded.view(len(batch.widths), batch.widths[0], -1)).last_hidden_state
            first, states = grid[:, 0], grid.flatten(0, 1)
        else:
            first, states = unpadded.encode(self.hf_model, embedded, batch, first_only=batch.anchors is None)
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
