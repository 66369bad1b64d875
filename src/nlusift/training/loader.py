"""Training rows as shuffled batches that depend on nothing but the seed and the epoch."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from pytorch_lightning import Trainer

from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance
from nlusift.models.batch import UNMARKED, Batch, by_width, longs
from nlusift.models.encoding import check_length
from nlusift.models.network import Network
from nlusift.models.settings import TrainingConfig
from nlusift.models.slots import tagged

_MOST_ROUNDS = 10


class Loader:
    """What Lightning calls an epoch: one pass over the rows, or several after `plan`."""

    trainer: Trainer

    def __init__(self, network: Network, rows: Sequence[Utterance], config: TrainingConfig, seed: int) -> None:
        self.config, self.seed, self.passes = config, seed, 1
        self.one_width, self.labels = network.needs_one_width, network.labels
        rows = network.training_rows(rows)
        self.encoded = network.encode([row.text for row in rows])
        check_length(self.encoded, "training")
        labels = network.labels
        self.intents = longs(_positions(labels.intents, [row.intent for row in rows]))
        self.domains = longs(_positions(list(labels.domains), [row.domain for row in rows])) if labels.domains else None
        self.tags = [self._tags(row, index) for index, row in enumerate(rows)] if labels.tags else None
        self.batches_a_pass = len(self._one_pass(np.random.default_rng(seed)))

    def plan(self) -> int:
        """The number of epochs. A small set is passed over many times, and need not be validated after each pass."""
        total = self.config.passes(self.batches_a_pass, len(self.labels.intents), slots=self.tags is not None)
        self.passes = 1 if self.config.epochs else math.ceil(total / _MOST_ROUNDS)
        return round(total / self.passes)

    def __len__(self) -> int:
        return self.passes * self.batches_a_pass

    def __iter__(self) -> Iterator[Batch]:
        random = np.random.default_rng([self.seed, self.trainer.current_epoch])
        rank, processes = self.trainer.global_rank, self.trainer.world_size
        for _ in range(self.passes):
            for rows in self._one_pass(random):
                rows.sort(key=lambda row: self.encoded[row].width)  # attention pads neighbours to one width
                # The processes share each batch, so that together they take the steps of one.
                own = rows[rank::processes]
                batch = self._batch(own or rows[:1])
                # A short batch weighs what its rows do, so that rare lengths count no more than common ones.
                batch.weight = processes * len(own) / self.config.batch_size
                yield batch

    def _batch(self, rows: list[int]) -> Batch:
        batch = Batch.pack([self.encoded[row] for row in rows], tagged=self.tags is not None)
        batch.intents = self.intents[rows]
        batch.domains = None if self.domains is None else self.domains[rows]
        if self.tags is not None and any(self.tags[row][:1] not in ([], [UNMARKED]) for row in rows):
            batch.tags = longs(tag for row in rows for tag in self.tags[row])
        return batch

    def _tags(self, row: Utterance, index: int) -> list[int]:
        spans = self.encoded[index].spans
        if not row.slots_marked:
            return [UNMARKED] * len(spans)
        return [self.labels.tag_ids[tag] for tag in tags_of(tagged(row.slots), spans)]

    def _one_pass(self, random: np.random.Generator) -> list[list[int]]:
        order, size = random.permutation(len(self.encoded)).tolist(), self.config.batch_size
        groups = by_width(self.encoded, order) if self.one_width else [order]
        batches = [group[i : i + size] for group in groups for i in range(0, len(group), size)]
        return [batches[index] for index in random.permutation(len(batches))]


def _positions(labels: Sequence[str | None], values: Sequence[str | None]) -> list[int]:
    position = {label: index for index, label in enumerate(labels)}
    return [position[value] for value in values]
