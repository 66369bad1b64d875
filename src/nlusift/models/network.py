"""What every network offers: logits from embeddings, and predictions from texts."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from nlusift.data.utterance import Target, Utterance
from nlusift.errors import UserError
from nlusift.models.answers import answer, warn_of_unread
from nlusift.models.batch import Batch, inference_batches
from nlusift.models.decoding import TagDecoder
from nlusift.models.encoding import Encoded
from nlusift.models.labels import Labels
from nlusift.models.products import quick_products
from nlusift.models.progress import progress_bar

T = TypeVar("T")

_CHARACTERS_AT_ONCE, _CHARACTERS_A_ROW = 2_000_000, 50
_LEAST_SUBWORDS = 64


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
    needs_validation: bool = True
    """Whether to keep the weights of the epoch that is best on validation."""
    slot_weight: float = 1.0
    batch_subwords: int = 2048
    """How many subwords to take at once when nothing is learnt."""
    progress: bool = True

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

    def unknown(self, row: Encoded) -> list[str]:
        """The stretches of a text that the network cannot read at all."""
        return []

    def training_rows(self, rows: Sequence[Utterance]) -> Sequence[Utterance]:
        return rows

    def held_back(self, rows: Sequence[Utterance], seed: int) -> list[int]:
        """The rows that `calibrate` is to get, and that therefore join the training late."""
        return []

    def calibrate(self, learnt: Sequence[Utterance], held: Sequence[Utterance]) -> None:
        """Learn how sure to be, from rows that training has not yet met."""

    def start(self, rows: Sequence[Utterance]) -> None:
        """Learn from the training rows before the first step."""

    def finish(self, rows: Sequence[Utterance]) -> None:
        """Learn from the training rows after the last step."""

    def intent_loss(self, logits: Tensor, intents: Tensor) -> Tensor:
        return cross_entropy(logits, intents)

    def scope(self, logits: Logits) -> list[tuple[float, float] | None]:
        """Each utterance's scope score and the least that is in scope, where the network has its own."""
        return [None] * len(logits.intents)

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
    def target(self) -> Target:
        return self.labels.target

    @property
    def classes(self) -> list[str]:
        return self.labels.classes

    def class_logits(self, embedded: Tensor, batch: Batch) -> Tensor:
        return self._of_classes(self.forward(embedded, batch))

    def _of_classes(self, logits: Logits) -> Tensor:
        return logits.domains if logits.domains is not None and self.target == "domain" else logits.intents

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with quick_products(len(texts)):
            found = self._ask(texts, lambda _, logits: self._of_classes(logits).softmax(dim=1).cpu().numpy())
        return np.array(found, dtype=np.float32).reshape(-1, len(self.classes))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        found = self._ask(texts or [""], lambda _, logits: normalize(logits.features).cpu().numpy())
        return np.array(found, dtype=np.float32)[: len(texts)]

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        decode, domain_names = TagDecoder(self.labels.tags), list(self.labels.domains)
        unread: list[str] = []

        def answers(rows: list[Encoded], logits: Logits) -> Iterator[Utterance]:
            confidence, intents = logits.intents.softmax(dim=1).max(dim=1)
            domains: Sequence[str | None] = [None] * len(rows)
            if logits.domains is not None:
                domain_confidence, routes = logits.domains.softmax(dim=1).max(dim=1)
                confidence, domains = confidence * domain_confidence, [domain_names[i] for i in routes.tolist()]
            tags = None if logits.tags is None else logits.tags.cpu().split([len(row.spans) for row in rows])
            found = zip(rows, intents.tolist(), confidence.tolist(), self.scope(logits), strict=True)
            for i, (row, intent, p, scope) in enumerate(found):
                slots = () if tags is None else self.labels.slots(row.text, decode.slots(row, tags[i].numpy()))
                unread.extend(self.unknown(row)[:1])
                yield answer(row.text, self.labels.intents[intent], p, domains[i], slots, scope)

        with quick_products(len(texts)):
            predicted = self._ask(texts, answers, tagged=bool(self.labels.tags))
        warn_of_unread(unread)
        return predicted

    def with_room(self, work: Callable[[], T]) -> T:
        """Do some work, halving `batch_subwords` and starting again whenever the GPU's memory runs out."""
        while True:
            try:
                return work()
            except torch.OutOfMemoryError:
                if self.batch_subwords <= _LEAST_SUBWORDS:
                    raise UserError("The GPU has no room for this model. Free it, or use runtime.device=cpu.") from None
            self.batch_subwords //= 2
            torch.cuda.empty_cache()

    @torch.no_grad()
    def _ask(
        self, texts: Sequence[str], read: Callable[[list[Encoded], Logits], Iterable[T]], *, tagged: bool = False
    ) -> list[T]:
        """Answer each distinct text once, in batches that need no padding."""
        self.eval()
        distinct = list(dict.fromkeys(texts))
        answers: dict[str, T] = {}

        def ask(encoded: list[Encoded]) -> None:
            for indices in inference_batches(encoded, self.batch_subwords):
                rows = [encoded[index] for index in indices]
                results = read(rows, self._logits(Batch.pack(rows, tagged=tagged).to(self.device)))
                answers.update(zip((row.text for row in rows), results, strict=True))
                bar.update(len(rows))

        with progress_bar(len(distinct), "predict", "row", shown=self.progress) as bar:
            ends = itertools.accumulate(len(text) + _CHARACTERS_A_ROW for text in distinct)
            for _, part in itertools.groupby(distinct, key=lambda _: next(ends) // _CHARACTERS_AT_ONCE):
                self.with_room(functools.partial(ask, self.encode(list(part))))
        return [answers[text] for text in texts]

    def _logits(self, batch: Batch) -> Logits:
        """A text too long for one batch is read a few windows at a time."""
        if len(batch.ids) <= self.batch_subwords or len(batch.widths) == 1:
            return self.forward(self.embeddings(batch.ids), batch)
        tags = (
            None
            if batch.anchors is None
            else torch.zeros(len(batch.anchors), len(self.labels.tags), device=self.device)
        )
        means: dict[str, Any] = {}
        for part, inside in batch.windows(self.batch_subwords):
            logits = self.forward(self.embeddings(part.ids), part)._asdict()
            if (own := logits.pop("tags")) is not None and tags is not None:
                tags[inside] = own
            share = len(part.ids) / len(batch.ids)
            means = {name: means.get(name, 0) + share * value for name, value in logits.items() if value is not None}
        return Logits(**means, tags=tags)
