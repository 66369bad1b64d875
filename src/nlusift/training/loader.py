"""Training rows as shuffled batches that depend on nothing but the seed and the epoch."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from pytorch_lightning import Trainer

from nlusift.augment.noise import with_typo
from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance
from nlusift.models.batch import UNMARKED, Batch, by_width, longs
from nlusift.models.encoding import Encoded, check_length
from nlusift.models.network import Network
from nlusift.models.settings import TrainingConfig
from nlusift.models.slots import tagged

_MOST_ROUNDS = 10
_HELD_FOR = 0.4
"""The share of the passes that the rows held back for calibration sit out."""


class _Example(NamedTuple):
    encoded: Encoded
    tags: list[int]


class Loader:
    """What Lightning calls an epoch: one pass over the rows, or several after `plan`."""

    trainer: Trainer

    def __init__(self, network: Network, rows: Sequence[Utterance], config: TrainingConfig, seed: int) -> None:
        self.network, self.config, self.seed, self.passes = network, config, seed, 1
        self.held = network.held_back(rows, seed) if config.epochs != 1 else []
        held = set(self.held)
        self.early_rows = [row for index, row in enumerate(rows) if index not in held]
        self.rows, labels = network.training_rows(rows), network.labels
        self.examples = self._examples(self.rows)
        check_length([example.encoded for example in self.examples], "training")
        self.intents = longs(_positions(labels.intents, [row.intent for row in self.rows]))
        self.domains = (
            longs(_positions(list(labels.domains), [r.domain for r in self.rows])) if labels.domains else None
        )
        self.batches_a_pass = len(self._batches(range(len(self.rows)), self.examples, np.random.default_rng(seed)))

    def plan(self) -> int:
        """The number of epochs. A small set is passed over many times, and need not be validated after each pass."""
        labels = self.network.labels
        total = self.config.passes(self.batches_a_pass, len(labels.intents), slots=bool(labels.tags))
        self.passes = 1 if self.config.epochs else math.ceil(total / _MOST_ROUNDS)
        return round(total / self.passes)

    def __len__(self) -> int:
        return self.passes * self.batches_a_pass

    @property
    def joining_pass(self) -> int:
        """The first pass that has the rows held back. 0 if the trainer's passes are too few or unknown."""
        steps = self.trainer.estimated_stepping_batches * self.trainer.accumulate_grad_batches
        total = int(steps // self.batches_a_pass) if math.isfinite(steps) else 0
        return max(min(math.ceil(_HELD_FOR * total), total - 1), 0) if self.held else 0

    def __iter__(self) -> Iterator[Batch]:
        epoch, rank, processes = self.trainer.current_epoch, self.trainer.global_rank, self.trainer.world_size
        random = np.random.default_rng([self.seed, epoch])
        for number in range(epoch * self.passes, (epoch + 1) * self.passes):
            examples = self._with_typos(random) if self.config.typos else self.examples
            for rows in self._batches(self._members(number, random), examples, random):
                rows.sort(key=lambda row: examples[row].encoded.width)  # attention pads neighbours to one width
                # The processes share each batch, so that together they take the steps of one.
                own = rows[rank::processes]
                batch = self._batch(own or rows[:1], examples)
                # A short batch weighs what its rows do, so that rare lengths count no more than common ones.
                batch.weight = processes * len(own) / self.config.batch_size
                yield batch

    def _members(self, number: int, random: np.random.Generator) -> Sequence[int]:
        """A pass's rows, always as many. Once the rows held back have joined, they come twice to catch up."""
        if not (joining := self.joining_pass):
            return range(len(self.rows))
        others = random.permutation(np.setdiff1d(np.arange(len(self.rows)), self.held)).tolist()
        return [*others, *others[: len(self.held)]] if number < joining else [*others[len(self.held) :], *self.held * 2]

    def _with_typos(self, random: np.random.Generator) -> list[_Example]:
        draw, examples = Random(int(random.integers(2**32))), list(self.examples)
        chosen = np.flatnonzero(random.random(len(examples)) < self.config.typos).tolist()
        for index, example in zip(chosen, self._examples([with_typo(self.rows[i], draw) for i in chosen]), strict=True):
            # A network that takes one width at a time must keep its number of batches.
            if not self.network.needs_one_width or len(example.encoded.ids) == len(examples[index].encoded.ids):
                examples[index] = example
        return examples

    def _examples(self, rows: Sequence[Utterance]) -> list[_Example]:
        tag_ids = self.network.labels.tag_ids

        def tags(row: Utterance, encoded: Encoded) -> list[int]:
            if not row.slots_marked:
                return [UNMARKED] * len(encoded.spans)
            pairs = zip(tags_of(tagged(row.slots), encoded.spans), encoded.shares_anchor, strict=True)
            return [UNMARKED if shares else tag_ids[tag] for tag, shares in pairs]

        pairs = zip(rows, self.network.encode([row.text for row in rows]), strict=True)
        return [_Example(encoded, tags(row, encoded) if tag_ids else []) for row, encoded in pairs]

    def _batch(self, rows: list[int], examples: Sequence[_Example]) -> Batch:
        batch = Batch.pack([examples[row].encoded for row in rows], tagged=bool(self.network.labels.tags))
        batch.intents = self.intents[rows]
        batch.domains = None if self.domains is None else self.domains[rows]
        if any(examples[row].tags[:1] not in ([], [UNMARKED]) for row in rows):
            batch.tags = longs(tag for row in rows for tag in examples[row].tags)
        return batch

    def _batches(
        self, members: Sequence[int], examples: Sequence[_Example], random: np.random.Generator
    ) -> list[list[int]]:
        order, size = [members[i] for i in random.permutation(len(members))], self.config.batch_size
        groups = by_width([example.encoded for example in examples], order) if self.network.needs_one_width else [order]
        batches = [group[i : i + size] for group in groups for i in range(0, len(group), size)]
        return [batches[index] for index in random.permutation(len(batches))]


def _positions(labels: Sequence[str | None], values: Sequence[str | None]) -> list[int]:
    position = {label: index for index, label in enumerate(labels)}
    return [position[value] for value in values]
