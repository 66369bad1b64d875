"""A team's own files, with the splits that they lack made from the training rows."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from nlusift.data.corpus import Corpus, DatasetSettings
from nlusift.data.duplicates import dedup_key, drop_duplicates
from nlusift.data.formats import Columns, Files, read_utterances
from nlusift.data.splits import partition
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

HELD_OUT_SHARE = 0.1
"""Of the training rows, for each split that is made."""


class FilesSettings(DatasetSettings):
    name: str = "files"
    train: Files
    valid: Files | None = None
    test: Files | None = None
    pool: Files | None = None
    columns: Columns = Field(default_factory=Columns)

    @property
    def has_pool(self) -> bool:
        return self.pool is not None

    def load(self) -> Corpus:
        train = read_utterances(self.train, self.columns)
        named = {"test": self.test, "valid": self.valid}
        held = {part: read_utterances(files, self.columns) for part, files in named.items() if files is not None}
        notes = list(_overlaps(train, held))
        size = max(1, round(HELD_OUT_SHARE * len(train)))
        for part in [part for part in named if part not in held]:
            train, held[part] = _hold_out(train, size, part, [row for rows in held.values() for row in rows])
            notes.append(f"No dataset.{part} was given, so it is {len(held[part]):,} rows taken from dataset.train.")
        pool = None
        if self.pool is not None:
            candidates = [row for row in read_utterances(self.pool, self.columns, labelled=False) if row.text.strip()]
            pool = list(_with_domains_of(train, drop_duplicates(candidates, [train, *held.values()])))
            if len(pool) < len(candidates):
                notes.append(
                    f"{len(candidates) - len(pool):,} of the pool's {len(candidates):,} rows were dropped as "
                    "duplicates of each other or of training, validation or test rows."
                )
        valid = list(_with_domains_of(train, held["valid"]))
        return Corpus(train, valid, {"test": held["test"]}, pool, notes=tuple(notes), deduplicate=True)


def _hold_out(
    train: Sequence[Utterance], size: int, part: str, held: Sequence[Utterance]
) -> tuple[list[Utterance], list[Utterance]]:
    """Take about `size` rows out, leaving every class in training, and no row on both sides of a boundary."""
    taken = {dedup_key(row.text) for row in held}
    free = [row for row in train if dedup_key(row.text) not in taken]
    classes = len({(row.domain, row.intent) for row in free})
    _, out = partition(free, max(len(free) - size, classes), seed=len(held), duplicates_together=True)
    if not out:
        raise UserError(
            f"dataset.train has too few different utterances of each intent to spare any for dataset.{part}. "
            f"Add some, or give dataset.{part}=FILE."
        )
    moved = set(out)
    return [row for row in train if row not in moved], out


def _with_domains_of(train: Sequence[Utterance], rows: Sequence[Utterance]) -> Iterator[Utterance]:
    """The rows with domains where `train` has them, and without where it has none, so that one model takes both."""
    domains = {row.domain for row in train}
    by_intent = defaultdict(set)
    for row in train:
        by_intent[row.intent].add(row.domain)
    for row in rows:
        if row.domain is None and len(choices := by_intent.get(row.intent, domains)) == 1:
            yield replace(row, domain=next(iter(choices)))
        elif domains == {None}:
            yield replace(row, domain=None, extra={**row.extra, "other_domain": row.domain})
        else:
            yield row


def _overlaps(train: Sequence[Utterance], held: dict[str, list[Utterance]]) -> Iterator[str]:
    """The user's own splits are kept as given; say where they repeat each other."""
    for (one, rows), (other, repeats) in itertools.combinations({"train": train, **held}.items(), 2):
        known = {dedup_key(row.text) for row in rows}
        if count := sum(dedup_key(row.text) in known for row in repeats):
            yield f"{count:,} rows of dataset.{other} also occur in dataset.{one}."
