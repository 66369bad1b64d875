"""What the networks on a Hugging Face encoder share."""

from abc import ABC
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from nlusift.models import unpadded
from nlusift.models.encoding import Encoded
from nlusift.models.labels import Labels
from nlusift.models.network import Network
from nlusift.models.pretrained import PieceTokenizer


class Transformer(Network, ABC):
    def __init__(self, labels: Labels, stock: Any, folder: Path, max_length: int) -> None:
        super().__init__(labels)
        self.stock = stock
        self.tokenizer = PieceTokenizer(folder, stock.config, max_length)
        # Other architectures run their own forward pass, and avoid padding by taking one width at a time.
        self.needs_one_width = not unpadded.supports(stock)

    @property
    def table(self) -> nn.Embedding:
        table: nn.Embedding = self.stock.get_input_embeddings()
        return table

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.tokenizer.encode(texts)

    def padding(self) -> Tensor:
        return self.table.weight[self.tokenizer.stock.pad_token_id or 0]

    def save(self, folder: Path) -> None:
        self.stock.save_pretrained(folder)
        self.tokenizer.stock.save_pretrained(folder)
