"""What Att-BiRNN and Slot-Gated share: word embeddings, one BiLSTM layer, and additive attention."""

import functools
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Protocol, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from nlusift.data.utterance import Utterance
from nlusift.data.words import BLANK, token_spans, vocabulary_form
from nlusift.models.batch import Batch
from nlusift.models.card import Card
from nlusift.models.dropout import Dropout
from nlusift.models.encoding import NOWHERE, Encoded
from nlusift.models.labels import Labels
from nlusift.models.network import Logits, Network
from nlusift.models.spelling import UNKNOWN, WordEmbedding

Groups = Sequence[Sequence[str]]

_WEIGHTS_FILE = "model.safetensors"
_VOCABULARY_FILE = "vocabulary.json"
_SHARED_FILE = "shared_rows.json"
_LEXICON_FILE = "lexicon.json"


def word_counts(rows: Iterable[Utterance]) -> Counter[str]:
    counts = Counter(vocabulary_form(row.text[start:end]) for row in rows for start, end in token_spans(row.text))
    del counts[vocabulary_form(BLANK)]
    return counts


class Sizes(Protocol):
    @property
    def joint(self) -> bool: ...
    @property
    def embedding_size(self) -> int: ...
    @property
    def hidden_size(self) -> int: ...
    @property
    def dropout(self) -> float: ...
    @property
    def slot_weight(self) -> float: ...
    @property
    def max_length(self) -> int: ...


class Attention(nn.Module):
    """`softmax_j vᵀ tanh(W h_j + U q + b)`, and the sum of the states under those weights."""

    def __init__(self, state_size: int, query_size: int) -> None:
        super().__init__()
        self.w = nn.Linear(state_size, state_size, bias=False)
        self.u = nn.Linear(query_size, state_size)
        self.v = nn.Linear(state_size, 1, bias=False)

    def forward(self, states: Tensor, queries: Tensor) -> Tensor:
        """[batch, length, state] and [batch, queries, query] -> [batch, queries, state]."""
        # tanh(x) = 2·sigmoid(2x) − 1 is several times quicker on a CPU, and softmax ignores the constant.
        features = ((2 * self.w(states))[:, None] + (2 * self.u(queries))[:, :, None]).sigmoid_()
        weights: Tensor = (features @ (2 * self.v.weight[0])).softmax(dim=2)
        return weights @ states


class Recurrent(Network, ABC):
    def __init__(self, settings: Sizes, labels: Labels, vocabulary: Sequence[str], shared: Groups = ()) -> None:
        """Each word of `vocabulary` has a row of the embedding, and after them each group of `shared` has one."""
        super().__init__(labels)
        self.settings = settings
        self.slot_weight = settings.slot_weight
        self.vocabulary = list(vocabulary)
        self.rows = {word: row for row, word in enumerate(vocabulary, start=UNKNOWN + 1)}
        self.shared = shared
        self.rows |= {word: row for row, group in enumerate(shared, start=len(vocabulary) + 1) for word in group}
        self.embedding = WordEmbedding(1 + len(vocabulary) + len(shared), settings.embedding_size)
        self.lstm = nn.LSTM(settings.embedding_size, settings.hidden_size, batch_first=True, bidirectional=True)
        self.dropout = Dropout(settings.dropout)
        self.add_heads(2 * settings.hidden_size)
        self._initialise()

    @abstractmethod
    def add_heads(self, state_size: int) -> None: ...

    @abstractmethod
    def heads(self, states: Tensor, summary: Tensor, tagged: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """Intent logits, and tag logits for the states in `tagged`.

        `states` is [batch, length, state]; `summary`, the final cell and hidden states, is [batch, 1, 2·state].
        """

    @classmethod
    def build(cls, settings: Sizes, train: Sequence[Utterance]) -> Self:
        return cls(settings, Labels.of(train, slots=settings.joint), sorted(word_counts(train)))

    @classmethod
    def restore(cls, settings: Sizes, folder: Path) -> Self:
        def read(name: str) -> Any:
            return json.loads((folder / name).read_bytes()) if (folder / name).exists() else ()

        network = cls(settings, Card.read(folder).labels, read(_VOCABULARY_FILE), read(_SHARED_FILE))
        network.embeddings.lexicon = read(_LEXICON_FILE)
        network.load_state_dict(load_file(folder / _WEIGHTS_FILE))
        return network

    def save(self, folder: Path) -> None:
        # Copies, because cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
        save_file({name: value.cpu().clone() for name, value in self.state_dict().items()}, folder / _WEIGHTS_FILE)
        words = {_VOCABULARY_FILE: self.vocabulary, _SHARED_FILE: self.shared, _LEXICON_FILE: self.embeddings.lexicon}
        for name, content in words.items():
            (folder / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")

    def with_vocabulary(self, vocabulary: Sequence[str], shared: Groups = ()) -> Self:
        """A copy that knows just these words. Those new to it, and the groups, get random rows."""
        copy = type(self)(self.settings, self.labels, vocabulary, shared).to(self.device)
        kept = [word for word in vocabulary if word in self.rows]
        table = copy.embedding.weight.detach()
        table[[UNKNOWN, *map(copy.rows.__getitem__, kept)]] = self.embedding.weight.detach()[
            [UNKNOWN, *map(self.rows.__getitem__, kept)]
        ]
        copy.load_state_dict({**self.state_dict(), "embedding.weight": table})
        return copy

    @property
    def embeddings(self) -> WordEmbedding:
        return self.embedding

    def padding(self) -> Tensor:
        return torch.zeros_like(self.embedding.weight[0])

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        id_of = functools.cache(lambda token: self.embeddings.id_of(vocabulary_form(token), self.rows))
        encoded = []
        for text in texts:
            spans = token_spans(text) or [NOWHERE]
            ids = [id_of(text[start:end]) for start, end in spans]
            encoded.append(Encoded.windowed(text, ids, spans, self.settings.max_length))
        return encoded

    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        width = batch.widths[0]
        assert set(batch.widths) == {width}
        with self._around_cudnn() if embedded.is_cuda else nullcontext():
            states, (hidden, cell) = self.lstm(self.dropout(embedded).view(len(batch.widths), width, -1))
        states = self.dropout(states)
        summary = torch.cat([*cell, *hidden], dim=1)[:, None]
        intents, tags = self.heads(
            states, summary, None if batch.anchors is None else states[:, : width - batch.suffix]
        )
        features = batch.by_utterance(states.mean(dim=1))
        return Logits(
            batch.by_utterance(intents), features, None if tags is None else tags.flatten(0, 1)[batch.anchors]
        )

    def _around_cudnn(self) -> AbstractContextManager[Any]:
        """Autocast would have it train in fp16. In eval mode it rounds to TF32, and refuses attribution's gradients."""
        return torch.autocast("cuda", enabled=False) if self.training else torch.backends.cudnn.flags(enabled=False)

    @torch.no_grad()
    def _initialise(self) -> None:
        """As the authors' code does: Glorot weights and a forget bias of 1. The meaning of λ and τ rests on it."""
        for name, parameter in self.named_parameters():
            if parameter.ndim > 1:
                nn.init.xavier_uniform_(parameter)
            else:
                parameter.zero_()
            if name.startswith("lstm.bias_ih"):
                parameter.chunk(4)[1].fill_(1.0)
        self.embedding.weight[UNKNOWN] = 0.0
