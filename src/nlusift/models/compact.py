"""Training on just the rows of an embedding table that the texts use.

They are a fraction of a pretrained vocabulary, and the whole table would cost a small encoder more than its layers do.
"""

import torch
from torch import Tensor, nn


class CompactEmbedding(nn.Embedding):
    """Some rows of a table, under their ids in the whole."""

    places: Tensor

    def __init__(self, whole: nn.Embedding, ids: Tensor) -> None:
        super().__init__(len(ids), whole.embedding_dim, _weight=whole.weight.detach()[ids])
        self.ids = ids
        places = torch.full((whole.num_embeddings,), -1)  # so that any other id is an error
        self.register_buffer("places", places.index_copy(0, ids, torch.arange(len(ids))), persistent=False)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.places[input])

    def write_to(self, whole: nn.Embedding) -> None:
        whole.weight.detach()[self.ids] = self.weight.detach().to(whole.weight.device)
