"""What the networks on a Hugging Face encoder share."""

from abc import ABC
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from nlusift.models import unpadded
from nlusift.models.batch import longs
from nlusift.models.compact import CompactTable
from nlusift.models.dropout import replace_dropouts
from nlusift.models.encoding import Encoded
from nlusift.models.labels import Labels
from nlusift.models.network import Network
from nlusift.models.pretrained import PieceTokenizer

_WIDE = 384


class Transformer(Network, ABC):
    def __init__(self, labels: Labels, stock: Any, folder: Path, max_length: int) -> None:
        super().__init__(labels)
        self.stock = stock
        replace_dropouts(stock)
        self.tokenizer = PieceTokenizer(folder, stock.config, max_length)
        # Other architectures run their own forward pass, and avoid padding by taking one width at a time.
        self.needs_one_width = not unpadded.supports(stock)
        self.wide = stock.config.hidden_size >= _WIDE

    @property
    def table(self) -> nn.Embedding:
        table: nn.Embedding = self.stock.get_input_embeddings()
        return table

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.tokenizer.encode(texts)

    @contextmanager
    def limited_to(self, rows: Iterable[Encoded]) -> Iterator[None]:
        whole = self.table
        if self.needs_one_width:  # another architecture may read the table itself
            yield
            return
        compact = CompactTable(whole, longs(piece for row in rows for piece in row.ids).unique())
        self.stock.set_input_embeddings(compact)
        try:
            yield
        finally:
            compact.write_to(whole)
            self.stock.set_input_embeddings(whole)

    def padding(self) -> Tensor:
        return self.table.weight[self.tokenizer.stock.pad_token_id or 0]

    def save(self, folder: Path) -> None:
        self.stock.save_pretrained(folder)
        self.tokenizer.stock.save_pretrained(folder)
