"""What every network offers: logits from embeddings, and predictions from texts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import normalize

from nlusift.data.tags import slots_of
from nlusift.data.utterance import Target, Utterance
from nlusift.models.batch import Batch, inference_batches
from nlusift.models.decoding import TagDecoder
from nlusift.models.encoding import Encoded
from nlusift.models.labels import Labels
from nlusift.models.progress import progress_bar

T = TypeVar("T")

_TEXTS_AT_ONCE = 20_000


class Logits(NamedTuple):
    intents: Tensor  # [utterances, intents]
    features: Tensor  # [utterances, size]: what the class head reads
    tags: Tensor | None = None  # [tokens, tags]
    domains: Tensor | None = None  # [utterances, domains]


class Network(nn.Module, ABC):
    needs_one_width: bool = True
    """Whether all windows of a batch must be equally wide."""
    wide: bool = False
    """Whether large matrix products are most of its work."""
    slot_weight: float = 1.0

    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.labels = labels

    @property
    @abstractmethod
    def embeddings(self) -> nn.Embedding: ...

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> list[Encoded]: ...

    @abstractmethod
    def forward(self, embedded: Tensor, batch: Batch) -> Logits:
        """Logits from `embedded`, [subwords, size]. Tags are computed only for a batch with anchors."""

    @abstractmethod
    def padding(self) -> Tensor:
        """The embedding that stands for no word: the baseline of attribution."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def limited_to(self, rows: Iterable[Encoded]) -> AbstractContextManager[None]:
        """A context in which the network reads nothing but these rows, and may train the faster for it."""
        return nullcontext()

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The optimiser's groups. Biases and norms never decay."""
        weights = [p for p in self.parameters() if p.requires_grad]
        return [
            {"params": [p for p in weights if p.ndim > 1]},
            {"params": [p for p in weights if p.ndim <= 1], "weight_decay": 0.0},
        ]

    @property
    def device(self) -> torch.device:
        return self.embeddings.weight.device

    @property
    def batch_subwords(self) -> int:
        """How many subwords to take at once when nothing is learnt."""
        return 2048 if self.device.type == "cpu" else 16384

    @property
    def target(self) -> Target:
        return "domain" if len(self.labels.domains) > 1 else "intent"

    @property
    def classes(self) -> list[str]:
        return list(self.labels.domains) if self.target == "domain" else self.labels.intents

    def class_logits(self, embedded: Tensor, batch: Batch) -> Tensor:
        logits = self.forward(embedded, batch)
        return logits.domains if logits.domains is not None and self.target == "domain" else logits.intents

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        def answer(rows: list[Encoded], batch: Batch) -> list[NDArray[np.float32]]:
            return list(self.class_logits(self.embeddings(batch.ids), batch).softmax(dim=1).cpu().numpy())

        return np.array(self._ask(texts, answer, tagged=False), dtype=np.float32).reshape(-1, len(self.classes))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        def answer(rows: list[Encoded], batch: Batch) -> list[NDArray[np.float32]]:
            return list(normalize(self.forward(self.embeddings(batch.ids), batch).features).cpu().numpy())

        return np.array(self._ask(texts or [""], answer, tagged=False), dtype=np.float32)[: len(texts)]

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        decode = TagDecoder(self.labels.tags)
        domain_names = list(self.labels.domains)

        def answer(rows: list[Encoded], batch: Batch) -> list[Utterance]:
            logits = self.forward(self.embeddings(batch.ids), batch)
            confidence, intents = logits.intents.softmax(dim=1).max(dim=1)
            domains: Sequence[str | None] = [None] * len(rows)
            if logits.domains is not None:
                domain_confidence, routes = logits.domains.softmax(dim=1).max(dim=1)
                confidence, domains = confidence * domain_confidence, [domain_names[i] for i in routes.tolist()]
            tags = None if logits.tags is None else logits.tags.cpu().split(batch.token_counts)
            return [
                Utterance(
                    row.text,
                    self.labels.intents[intent],
                    domains[i],
                    () if tags is None else slots_of(decode(tags[i].numpy()), row.spans),
                    {"confidence": round(p, 6)},
                )
                for i, (row, intent, p) in enumerate(zip(rows, intents.tolist(), confidence.tolist(), strict=True))
            ]

        return self._ask(texts, answer, tagged=bool(self.labels.tags))

    @torch.no_grad()
    def _ask(self, texts: Sequence[str], answer: Callable[[list[Encoded], Batch], list[T]], *, tagged: bool) -> list[T]:
        """Answer each distinct text once, in batches that need no padding."""
        self.eval()
        distinct = list(dict.fromkeys(texts))
        answers: dict[str, T] = {}
        with progress_bar(len(distinct), "predict", "row") as bar:
            for start in range(0, len(distinct), _TEXTS_AT_ONCE):
                encoded = self.encode(distinct[start : start + _TEXTS_AT_ONCE])
                for indices in inference_batches(encoded, self.batch_subwords):
                    rows = [encoded[index] for index in indices]
                    results = answer(rows, Batch.pack(rows, tagged=tagged).to(self.device))
                    answers.update(zip((row.text for row in rows), results, strict=True))
                    bar.update(len(rows))
        return [answers[text] for text in texts]
