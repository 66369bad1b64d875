"""What the networks on a Hugging Face encoder share."""

from abc import ABC
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from nlusift.models import unpadded
from nlusift.models.batch import longs
from nlusift.models.compact import CompactEmbedding
from nlusift.models.dropout import replace_dropouts
from nlusift.models.encoding import Encoded
from nlusift.models.labels import Labels
from nlusift.models.network import Network
from nlusift.models.pretrained import SubwordTokenizer

_WIDE = 384


class Transformer(Network, ABC):
    def __init__(self, labels: Labels, hf_model: Any, folder: Path, max_length: int) -> None:
        super().__init__(labels)
        self.hf_model = hf_model
        replace_dropouts(hf_model)
        self.tokenizer = SubwordTokenizer(folder, hf_model.config, max_length)
        # Other architectures run their own forward pass, and avoid padding by taking one width at a time.
        self.needs_one_width = not unpadded.supports(hf_model)
        self.wide = hf_model.config.hidden_size >= _WIDE

    @property
    def embeddings(self) -> nn.Embedding:
        table: nn.Embedding = self.hf_model.get_input_embeddings()
        return table

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.tokenizer.encode(texts)

    @contextmanager
    def limited_to(self, rows: Iterable[Encoded]) -> Iterator[None]:
        whole = self.embeddings
        if self.needs_one_width:  # another architecture may read the table itself
            yield
            return
        compact = CompactEmbedding(whole, longs(subword for row in rows for subword in row.ids).unique())
        self.hf_model.set_input_embeddings(compact)
        try:
            yield
        finally:
            compact.write_to(whole)
            self.hf_model.set_input_embeddings(whole)

    def padding(self) -> Tensor:
        return self.embeddings.weight[self.tokenizer.hf_tokenizer.pad_token_id or 0]

    def save(self, folder: Path) -> None:
        self.hf_model.save_pretrained(folder)
        self.tokenizer.hf_tokenizer.save_pretrained(folder)
