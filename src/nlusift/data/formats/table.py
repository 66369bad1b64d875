"""What the formats with columns share."""

import itertools
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from nlusift.data.formats.annotations import NESTED, TOP
from nlusift.data.formats.base import LABELS, Format, Located, labels_frame, reject
from nlusift.data.formats.columns import SAMPLE_ROWS, USUAL, USUAL_NAMES, Columns, Found, find_columns
from nlusift.data.formats.inline import MAY_BE_MARKED, has_marks
from nlusift.data.formats.rasa_markup import parse_example
from nlusift.data.formats.records import PADDING, TOKEN_COLUMNS, from_labelling_tool, is_hwu, utterance_of

NUMBER = "__number__"
"""The column in which a batch carries each row's line or row number."""
_INLINE = "__slots__"


class Table(Format):
    inline_slots = False
    """Whether people type into it, so that a text may have its slots marked inline."""

    @abstractmethod
    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        """The file's own columns and `NUMBER`, in bounded memory. `columns` helps to find the header."""

    def exact_batches(self, path: Path) -> Iterator[pl.DataFrame]:
        """`batches`, with numbers and times in full where the format would show them rounded."""
        return self.batches(path, USUAL)

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        for batch, found in self._found(path, columns):
            yield from self._utterances(batch, found, path, columns)

    def scan(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        for batch, found in self._found(path, columns):
            marked = self._marked_inline(found, columns) and batch[found.text].str.contains(MAY_BE_MARKED).any()
            if is_plain(batch, found) and not marked:
                yield labels(batch, found)
            else:
                yield labels_frame(self._utterances(batch, found, path, columns))

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        first = itertools.islice(self.batches(path, columns), 1)
        return any(from_labelling_tool(batch.iter_rows(named=True), columns) for batch in first)

    def marks_slots(self, path: Path, columns: Columns) -> bool:
        for batch, found in self._found(path, columns):
            likely = [pl.col(found.slots).is_not_null()] if found.slots else []
            if self._marked_inline(found, columns):
                likely.append(pl.col(found.text).str.contains(MAY_BE_MARKED))
            if not likely:
                break
            rows = self._utterances(batch.filter(pl.any_horizontal(likely)), found, path, columns)
            if any(row.slots_marked for _, row in rows):
                return True
        return False

    def take(self, path: Path, columns: Columns, wanted: Collection[int]) -> Iterator[Located]:
        start = 0
        for batch, found in self._found(path, columns):
            yield from self._utterances(batch[positions_within(wanted, start, len(batch))], found, path, columns)
            start += len(batch)

    def _found(self, path: Path, columns: Columns) -> Iterator[tuple[pl.DataFrame, Found]]:
        found = None
        for batch in self.batches(path, columns):
            if found is None:
                sample = batch.head(SAMPLE_ROWS).drop(NUMBER)
                found = find_columns(sample.columns, columns, path, sample.to_dicts())
            yield batch, found

    def _marked_inline(self, found: Found, columns: Columns) -> bool:
        """A log has no intents, and brackets in it are just text."""
        return self.inline_slots and found.intent is not None and columns.slots != ""

    def _utterances(self, batch: pl.DataFrame, found: Found, path: Path, columns: Columns) -> Iterator[Located]:
        inline = self._marked_inline(found, columns)
        for cells in batch.iter_rows(named=True):
            number = cells.pop(NUMBER)
            record = {name: value for name, value in cells.items() if value is not None or name == found.text}
            try:
                if inline and found.slots not in record and has_marks(record[found.text]):
                    record[found.text], record[_INLINE] = parse_example(record[found.text])
                yield number, utterance_of(record, found._replace(slots=_INLINE) if _INLINE in record else found)
            except ValueError as error:
                reject(path, number, error, self.unit)


def is_plain(batch: pl.DataFrame, found: Found) -> bool:
    """Whether `labels` can take a batch's texts and labels straight from their columns."""
    if found.text in (found.slots, *TOKEN_COLUMNS) or is_hwu(found):
        return False
    types = [batch.schema[name] for name in found[:3] if name]
    if not all(kind in (pl.String, pl.Categorical, pl.Null) or kind.is_integer() for kind in types):
        return False
    signs = ((found.intent, NESTED), (found.slots, TOP))
    return not any(
        batch[name].str.contains(sign).any() for name, sign in signs if name and batch.schema.get(name) == pl.String
    )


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


def cells_by_column(records: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Records as columns: ours first, of which `text` and `intent` are always there."""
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
