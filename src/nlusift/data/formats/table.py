"""What the formats with columns share."""

import itertools
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from nlusift.data.formats.base import LABELS, Format, Located, broken, labels_frame
from nlusift.data.formats.columns import USUAL_NAMES, Columns, Found, find_columns
from nlusift.data.formats.records import PADDING, records_of, utterance_of
from nlusift.data.utterance import Utterance

NUMBER = "__number__"
"""The column in which a batch carries each row's line or row number."""


class Table(Format):
    @abstractmethod
    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        """The file's own columns and `NUMBER`, in bounded memory. `columns` helps to find the header."""

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        for batch, found in self._found(path, columns):
            yield from self._utterances(batch, found, path)

    def scan(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        for batch, found in self._found(path, columns):
            types = [batch.schema[name] for name in found[:3] if name]
            if all(kind in (pl.String, pl.Categorical, pl.Null) or kind.is_integer() for kind in types):
                yield labels(batch, found)
            else:
                yield labels_frame(self._utterances(batch, found, path))

    def marks_slots(self, path: Path, columns: Columns) -> bool:
        for batch, found in self._found(path, columns):
            if found.slots is None:
                break
            if any(row.slots_marked for _, row in self._utterances(batch.drop_nulls(found.slots), found, path)):
                return True
        return False

    def take(self, path: Path, columns: Columns, wanted: Collection[int]) -> Iterator[Located]:
        start = 0
        for batch, found in self._found(path, columns):
            yield from self._utterances(batch[positions_within(wanted, start, len(batch))], found, path)
            start += len(batch)

    def _found(self, path: Path, columns: Columns) -> Iterator[tuple[pl.DataFrame, Found]]:
        for batch in self.batches(path, columns):
            yield batch, find_columns([name for name in batch.columns if name != NUMBER], columns, path)

    def _utterances(self, batch: pl.DataFrame, found: Found, path: Path) -> Iterator[Located]:
        for cells in batch.iter_rows(named=True):
            number = cells.pop(NUMBER)
            record = {name: value for name, value in cells.items() if value is not None or name == found.text}
            try:
                yield number, utterance_of(record, found)
            except ValueError as error:
                raise broken(path, number, error, self.unit) from None


def labels(batch: pl.DataFrame, found: Found) -> pl.DataFrame:
    """`LABELS` as `utterance_of` gives them, from columns of text or whole numbers."""
    text, *classes = (pl.col(name).cast(pl.String) if name else pl.lit(None, pl.String) for name in found[:3])
    frame = batch.select(**dict(zip(LABELS, [text.fill_null(""), *classes], strict=True)))
    # Labels are few and nearly always tidy, so they are looked at once each.
    untidy = [column for column in frame.get_columns()[1:] if not (few := column.unique()).equals(_tidy(few))]
    return frame.with_columns(map(_tidy, untidy))


def _tidy(labels: pl.Series) -> pl.Series:
    return labels.str.strip_chars(PADDING).str.normalize("NFC").replace("", None)


def positions_within(wanted: Collection[int], start: int, length: int) -> list[int]:
    """Where the wanted rows stand in a batch that begins with row `start`."""
    span = range(start, start + length)
    few, many = sorted((wanted, span), key=len)
    return sorted(position - start for position in few if position in many)


def cells_by_column(rows: Sequence[Utterance]) -> dict[str, list[Any]]:
    """The rows' records as columns: ours first, of which `text` and `intent` are always there."""
    records = records_of(rows)
    used = dict.fromkeys(itertools.chain(("text", "intent"), *records))
    names = dict.fromkeys([*(name for name in USUAL_NAMES if name in used), *used])
    return {name: [record.get(name) for record in records] for name in names}


def numbered(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Give batches that have no lines a `NUMBER` that counts their rows."""
    first = 1
    for batch in batches:
        yield with_numbers(batch, first)
        first += len(batch)


def with_numbers(batch: pl.DataFrame, first: int) -> pl.DataFrame:
    return batch.with_columns(pl.int_range(first, first + pl.len()).alias(NUMBER))
