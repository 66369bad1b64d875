"""The attention-based BiRNN of Liu and Lane (2016)."""

import torch
from torch import Tensor, nn

from nlusift.models.recurrent import Attention, Recurrent


class AttBiRnn(Recurrent):
    def add_heads(self, state_size: int) -> None:
        self.intent_attention = Attention(state_size, 2 * state_size)
        self.intent = nn.Linear(state_size, len(self.labels.intents))
        if self.labels.tags:
            self.slot_attention = Attention(state_size, state_size)
            self.slot = nn.Linear(2 * state_size, len(self.labels.tags))

    def heads(self, states: Tensor, summary: Tensor, tagged: Tensor | None) -> tuple[Tensor, Tensor | None]:
        intents = self.intent(self.intent_attention(states, summary)[:, 0])
        if tagged is None:
            return intents, None
        return intents, self.slot(torch.cat([self.slot_attention(states, tagged), tagged], dim=2))
