"""Training rows as shuffled batches that depend on nothing but the seed and the epoch."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance
from nlusift.models.batch import Batch, by_width, longs
from nlusift.models.network import Network
from nlusift.models.settings import TrainingConfig

_MOST_ROUNDS = 10


class Loader:
    """One round of training, which Lightning calls an epoch: one or more passes over the rows."""

    def __init__(
        self, network: Network, rows: Sequence[Utterance], schedule: TrainingConfig, seed: int, epoch: Callable[[], int]
    ) -> None:
        self.batch_size, self.seed, self.epoch = schedule.batch_size, seed, epoch
        self.one_width = network.needs_one_width
        self.encoded = network.encode([row.text for row in rows])
        labels = network.labels
        self.intents = longs(_positions(labels.intents, [row.intent for row in rows]))
        self.domains = longs(_positions(list(labels.domains), [row.domain for row in rows])) if labels.domains else None
        tag_ids = {tag: index for index, tag in enumerate(labels.tags)}
        pairs = zip(rows, self.encoded, strict=True)
        self.tags = [[tag_ids[tag] for tag in tags_of(row.slots, e.spans)] for row, e in pairs] if labels.tags else None
        self.batches_a_pass = len(self._one_pass(np.random.default_rng(seed)))
        total = schedule.passes(self.batches_a_pass, len(labels.intents))
        # A small training set is passed over many times, and need not be validated and saved after each.
        self.passes = 1 if schedule.epochs else math.ceil(total / _MOST_ROUNDS)
        self.rounds = round(total / self.passes)

    def __len__(self) -> int:
        return self.passes * self.batches_a_pass

    def __iter__(self) -> Iterator[Batch]:
        random = np.random.default_rng([self.seed, self.epoch()])
        for _ in range(self.passes):
            for rows in self._one_pass(random):
                rows.sort(key=lambda row: self.encoded[row].width)  # attention pads neighbours to one width
                batch = Batch.pack([self.encoded[row] for row in rows], tagged=self.tags is not None)
                batch.intents = self.intents[rows]
                batch.domains = None if self.domains is None else self.domains[rows]
                batch.tags = None if self.tags is None else longs(tag for row in rows for tag in self.tags[row])
                yield batch

    def _one_pass(self, random: np.random.Generator) -> list[list[int]]:
        order = random.permutation(len(self.encoded)).tolist()
        groups = by_width(self.encoded, order) if self.one_width else [order]
        batches = [group[i : i + self.batch_size] for group in groups for i in range(0, len(group), self.batch_size)]
        return [batches[index] for index in random.permutation(len(batches))]


def _positions(labels: Sequence[str | None], values: Sequence[str | None]) -> list[int]:
    position = {label: index for index, label in enumerate(labels)}
    return [position[value] for value in values]
