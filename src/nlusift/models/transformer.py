"""What the networks on a Hugging Face encoder share."""

import unicodedata
from abc import ABC
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from nlusift.data.utterance import Utterance
from nlusift.models import unpadded
from nlusift.models.batch import Batch, longs, to_device
from nlusift.models.compact import CompactEmbedding
from nlusift.models.dropout import replace_dropouts
from nlusift.models.encoding import Encoded
from nlusift.models.labels import Labels
from nlusift.models.network import Network
from nlusift.models.pretrained import load_tokenizer, longest_input
from nlusift.models.tokenizer import SubwordTokenizer

_WIDE = 384
_SUBWORDS_A_GRID = 256


class Transformer(Network, ABC):
    def __init__(self, labels: Labels, hf_model: Any, folder: Path, max_length: int, prompt: str = "") -> None:
        super().__init__(labels)
        self.hf_model = hf_model
        replace_dropouts(hf_model)
        hf_tokenizer = load_tokenizer(folder)
        self.tokenizer = SubwordTokenizer(
            hf_tokenizer, longest_input(hf_tokenizer, hf_model.config, max_length), prompt
        )
        self.packs = unpadded.supports(hf_model)
        # Other architectures run their own forward pass, and avoid padding by taking one width at a time.
        self.needs_one_width = not self.packs
        self.wide = hf_model.config.hidden_size >= _WIDE

    @property
    def embeddings(self) -> nn.Embedding:
        embeddings: nn.Embedding = self.hf_model.get_input_embeddings()
        return embeddings

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.tokenizer.encode(texts)

    def unknown(self, row: Encoded) -> list[str]:
        return self.tokenizer.unknown(row)

    @torch.no_grad()
    def reading(self, rows: Sequence[Utterance]) -> Self:
        """Give each character that would read as unknown, as an emoji may, a token made from its Unicode name."""
        texts = [row.text for row in rows]
        stretches = {stretch for row in self.encode(texts) for stretch in self.unknown(row)}
        characters = sorted({character for stretch in stretches for character in stretch})
        unknown = [row.text for row in self.encode(characters) if self.unknown(row)]
        if not unknown:
            return self
        names = self.encode([unicodedata.name(character, "symbol").lower() for character in unknown])
        own = (
            [token for token, (start, end) in zip(row.ids, row.offsets, strict=True) if start < end] for row in names
        )
        vectors = torch.stack([self.embeddings.weight[ids].sum(dim=0) / len(ids) ** 0.5 for ids in own])
        hf_tokenizer = self.tokenizer.hf_tokenizer
        hf_tokenizer.add_tokens(unknown)
        self.hf_model.resize_token_embeddings(max(len(hf_tokenizer), len(self.embeddings.weight)), mean_resizing=False)
        self.embeddings.weight[[row.ids[self.tokenizer.frame[0]] for row in self.encode(unknown)]] = vectors
        return self

    def groups_with_head(self, head: list[nn.Parameter], lr: float) -> list[dict[str, Any]]:
        """The optimiser's groups, where a head that starts from little learns at a rate of its own."""
        fresh = set(head)
        groups = [{**g, "params": [p for p in g["params"] if p not in fresh]} for g in super().parameter_groups()]
        return [*groups, {"params": head, "lr": lr}]

    def states(self, embedded: Tensor, batch: Batch) -> Tensor:
        """The encoder's last states, [subwords, size]."""
        if self.packs:
            return unpadded.encode(self.hf_model, embedded, batch, first_only=False)[1]
        # Windows come sorted by width, so on a CPU a few small grids hold less padding than one.
        parts = longs(batch.widths).chunk(1 if embedded.is_cuda else len(embedded) // _SUBWORDS_A_GRID + 1)
        states = []
        for widths, subwords in zip(parts, embedded.split([int(part.sum()) for part in parts]), strict=True):
            real = torch.arange(int(widths.max())) < widths[:, None]
            grid = pad_sequence(list(subwords.split(widths.tolist())), batch_first=True)
            mask = None if real.all() else to_device(real.long(), embedded.device)
            found = self.hf_model(inputs_embeds=grid, attention_mask=mask).last_hidden_state
            states.append(found.flatten(0, 1)[to_device(real.flatten().nonzero()[:, 0], embedded.device)])
        return torch.cat(states)

    @contextmanager
    def limited_to(self, rows: Iterable[Encoded]) -> Iterator[None]:
        whole = self.embeddings
        if not (self.packs and whole.weight.requires_grad):  # another architecture may read the weights itself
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
