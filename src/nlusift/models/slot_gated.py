"""The slot-gated model of Goo et al. (2018), with full attention or intent attention only."""

from typing import Protocol

import torch
from torch import Tensor, nn

from nlusift.models.recurrent import Attention, Recurrent, Sizes


class GatedSizes(Sizes, Protocol):
    @property
    def attention(self) -> str: ...


class SlotGated(Recurrent):
    settings: GatedSizes

    def add_heads(self, state_size: int) -> None:
        self.intent_attention = Attention(state_size, 2 * state_size)
        self.intent = nn.Linear(3 * state_size, len(self.labels.intents))
        if self.labels.tags:
            self.slot_attention = Attention(state_size, state_size) if self.settings.attention == "full" else None
            self.gate_w = nn.Linear(3 * state_size, state_size)
            self.gate_v = nn.Linear(state_size, 1, bias=False)
            self.slot = nn.Linear(2 * state_size, len(self.labels.tags))

    def heads(self, states: Tensor, summary: Tensor, tagged: Tensor | None) -> tuple[Tensor, Tensor | None]:
        utterance = torch.cat([self.intent_attention(states, summary), summary], dim=2)  # [c_I; s]
        intents = self.intent(utterance[:, 0])
        if tagged is None:
            return intents, None
        contexts = tagged if self.slot_attention is None else self.slot_attention(states, tagged)
        gates = self.gate_v(torch.tanh(contexts + self.gate_w(utterance)))  # [batch, length, 1]
        return intents, self.slot(torch.cat([gates * contexts, tagged], dim=2))
