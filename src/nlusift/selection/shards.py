"""The parts of a pool: files, or rows in memory."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import polars as pl

from nlusift.data.formats import Columns, scan_utterances, take_utterances
from nlusift.data.formats.marks import RAW_INTENT
from nlusift.data.utterance import Target, Utterance
from nlusift.metrics.logged import is_guess


class Shard(Protocol):
    def batches(self) -> Iterator[pl.DataFrame]:
        """The columns `row`, `text`, `intent` and `domain`, in bounded memory."""

    def take(self, rows: Sequence[int]) -> list[Utterance]:
        """Those rows in full; `rows` ascends."""


@dataclass(frozen=True)
class FileShard:
    path: Path
    columns: Columns

    def batches(self) -> Iterator[pl.DataFrame]:
        return scan_utterances(self.path, self.columns)

    def take(self, rows: Sequence[int]) -> list[Utterance]:
        return take_utterances(self.path, rows, self.columns)


@dataclass(frozen=True)
class MemoryShard:
    rows: Sequence[Utterance]

    def batches(self) -> Iterator[pl.DataFrame]:
        columns = {name: [getattr(row, name) for row in self.rows] for name in ("text", "intent", "domain")}
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)).with_row_index("row").iter_slices(50_000)

    def take(self, rows: Sequence[int]) -> list[Utterance]:
        return [self.rows[row] for row in rows]


@dataclass(frozen=True)
class Unlabelled:
    """A shard whose labels are a model's guesses, and so count as none."""

    shard: Shard

    def batches(self) -> Iterator[pl.DataFrame]:
        none = pl.lit(None, pl.String)
        return (rows.with_columns(intent=none, domain=none) for rows in self.shard.batches())

    def take(self, rows: Sequence[int]) -> list[Utterance]:
        return [Utterance(row.text, extra={**row.extra, RAW_INTENT: row.intent}) for row in self.shard.take(rows)]


def first_labelled(shard: Shard) -> Utterance | None:
    """The first row with an intent in the shard's first batch, to show what other fields its rows have."""
    first = next(shard.batches(), None)
    labelled = [] if first is None else first.drop_nulls("intent")["row"].head(1).to_list()
    return shard.take(labelled)[0] if labelled else None


def holds_guesses(shard: Shard) -> bool:
    return (row := first_labelled(shard)) is not None and is_guess(row)


def scored_label(shards: Sequence[Shard], classes: Collection[str]) -> Target:
    """Which label word scores of these classes are about, going by the first batch in which either label has one."""
    for rows in (rows for shard in shards for rows in shard.batches()):
        intents, domains = (rows[target].is_in(list(classes)).sum() for target in ("intent", "domain"))
        if intents or domains or not classes:
            return "domain" if domains > intents else "intent"
    return "intent"
