"""From a corpus to one seed's base set, pool, validation set and test sets."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from nlusift.data.corpus import Corpus
from nlusift.data.duplicates import dedup_key, drop_duplicates
from nlusift.data.holdout import hold_out
from nlusift.data.utterance import Utterance
from nlusift.data.words import words
from nlusift.errors import UserError
from nlusift.settings import Settings, Share

VALID_SHARE = 0.1


class SplitSettings(Settings):
    name: Literal["all", "base"] = "all"
    size: PositiveInt | None = None
    """The base set's rows; by default the paper's number, else half of the training rows."""
    pool_size: PositiveInt | None = None
    valid_size: PositiveInt | None = None
    """These two cut the pool and the validation set down to a stratified sample."""
    explained: PositiveInt | None = None
    """Set this many validation rows apart for attribution, so that other rows choose the weights and score them."""
    noise: Share = 0.0
    """The share of the pool's rows that get a wrong label, to simulate a noisy pool."""
    keep_valid: bool = False
    """Keep validation rows out of training even where the model needs none, as a search for settings must."""

    @model_validator(mode="after")
    def _size_needs_base(self) -> Self:
        if self.name == "all" and self.size is not None:
            raise ValueError("split=all trains on every row, so it takes no split.size. Use split=base.")
        return self

    @property
    def pool_name(self) -> str:
        return "noisy" if self.noise else ""

    def draw(self, corpus: Corpus, seed: int, *, needs_validation: bool) -> "Split":
        return split(corpus, self, seed, needs_validation=needs_validation)


@dataclass(frozen=True)
class Split:
    base: Sequence[Utterance]
    pool: Sequence[Utterance]
    valid: Sequence[Utterance]
    tests: Mapping[str, Sequence[Utterance]]
    explained: Sequence[Utterance] | None = None
    """The rows whose errors are attributed, where those are not `valid`."""
    scored_valid: Sequence[Utterance] | None = None
    """The rows behind a record's `valid_metrics`, where those are not `valid`."""
    spare_valid: Sequence[Utterance] = ()
    """Validation rows taken from a training set that was to be used whole. A model that needs none may learn them."""
    spare_test: Sequence[Utterance] = ()
    """Test rows taken from such a training set. The saved model learns them, once the scores are known."""
    notes: tuple[str, ...] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    deduplicate: bool = False
    """Whether a selection skips the pool's duplicates, of each other and of the other parts."""
    answers: Sequence[Utterance] | None = None
    """Where labelling is simulated, the pool's rows with the labels that an annotator would give."""


def split(corpus: Corpus, settings: SplitSettings, seed: int, *, needs_validation: bool = True) -> Split:
    """Draw the base set. It depends on the training rows, its size and the seed, so a seed's arms share it."""
    whole = settings.name == "all"
    # Under split=base every arm gives up the validation rows, or the arms would draw different base sets.
    takes_valid = not corpus.valid and (needs_validation or not whole)
    notes = []
    if takes_valid:
        corpus = _with_validation(corpus)
        notes.append(f"The validation set is {len(corpus.valid):,} rows held out of the training rows.")
    base, pool = corpus.train, corpus.pool
    rest: list[Utterance] = []
    if settings.name == "base":
        size = settings.size or corpus.base_size or math.ceil(len(base) / 2)
        if size > len(base):
            raise UserError(f"split.size={size} is more than the {len(base):,} training rows. Give a smaller size.")
        base, rest = partition(base, size, seed, duplicates_together=corpus.deduplicate)
    if pool is None:
        pool = drop_duplicates(rest, [corpus.valid, *corpus.tests.values()]) if corpus.deduplicate else rest
    tail = {"tail": rarest_third(corpus.tests["test"], base)} if corpus.has_tail else {}
    if settings.pool_size:
        pool, _ = partition(pool, settings.pool_size, seed)
    if settings.noise and pool:
        from nlusift.data.noise import with_confusable_labels

        pool = with_confusable_labels(pool, settings.noise, seed)
    valid, explained = corpus.valid, None
    if settings.explained:
        if settings.explained >= len(valid):
            raise UserError(f"split.explained={settings.explained} leaves none of the {len(valid):,} validation rows.")
        explained, valid = partition(valid, settings.explained, seed=0)
    if settings.valid_size:
        valid, _ = partition(valid, settings.valid_size, seed=0)
    return Split(
        base,
        pool,
        valid,
        {**corpus.tests, **tail},
        explained,
        corpus.scored_valid,
        spare_valid=corpus.valid if whole and takes_valid else (),
        spare_test=corpus.tests["test"] if whole and corpus.test_held_out else (),
        notes=tuple(notes),
        synonyms=corpus.synonyms,
        deduplicate=corpus.deduplicate,
    )


def _with_validation(corpus: Corpus) -> Corpus:
    train, valid = hold_out(corpus.train, VALID_SHARE, "valid")
    if valid:
        return replace(corpus, train=train, valid=valid)
    if corpus.test_held_out:  # with two rows an intent, only the held-out rows can be spared
        test = corpus.tests["test"]
        valid, test = partition(test, len(test) // 2, seed=0, duplicates_together=True)
        if test:
            return replace(corpus, valid=valid, tests={"test": test})
    raise UserError(
        "dataset.train has too few different utterances of each intent to spare any for dataset.valid. "
        "Add some, or give dataset.valid=FILE."
    )


def partition(
    rows: Sequence[Utterance], size: int, seed: int, *, duplicates_together: bool = False
) -> tuple[list[Utterance], list[Utterance]]:
    """A stratified sample of `size` rows that has every class if it can, and the other rows; both in their old order.

    Keeping duplicates together can make the sample miss `size` by a few rows.
    """
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        groups[dedup_key(row.text) if duplicates_together else index].append(index)
    # Of Python's random functions, only `random()` is promised to give the same numbers in every version.
    draw = random.Random(seed).random
    labels = [(row.domain, row.intent) for row in rows]
    classes: dict[tuple[str | None, str | None], list[list[int]]] = defaultdict(list)
    for group in sorted(groups.values(), key=lambda _: draw()):
        classes[labels[group[0]]].append(group)
    # Each class's groups are spread evenly over [0, 1), so every prefix of the queue is stratified.
    queue = []
    for members in classes.values():
        offset = draw()
        queue += [((rank + offset) / len(members) if rank else -1, group) for rank, group in enumerate(members)]
    taken: set[int] = set()
    queue.sort()
    missing = set(labels) if len(set(labels)) <= size else set()
    for _, group in queue:
        if found := missing.intersection(labels[index] for index in group):
            taken.update(group)
            missing -= found
    for _, group in queue:
        if len(taken) + len(group) <= size or not taken:
            taken.update(group)
    return [row for i, row in enumerate(rows) if i in taken], [row for i, row in enumerate(rows) if i not in taken]


def rarest_third(rows: Sequence[Utterance], base: Iterable[Utterance]) -> list[Utterance]:
    """The third of the rows whose words are rarest in `base`, by the mean logarithm of their counts plus one."""
    counts = Counter(word for row in base for word in words(row.text))
    logs = [[math.log1p(counts[word]) for word in words(row.text)] for row in rows]
    order = sorted(range(len(rows)), key=lambda index: math.fsum(logs[index]) / max(len(logs[index]), 1))
    return [rows[index] for index in sorted(order[: math.ceil(len(rows) / 3)])]
