"""Utterances and tables from files of any format."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from nlusift.data.formats.base import broken, format_of
from nlusift.data.formats.columns import Columns, listed
from nlusift.data.formats.files import Files, expand
from nlusift.data.formats.table import NUMBER, Table
from nlusift.data.utterance import Utterance
from nlusift.data.words import fold
from nlusift.errors import UserError

_USUAL = Columns()

logger = logging.getLogger(__name__)


def read_utterances(files: Files, columns: Columns = _USUAL, *, labelled: bool = True) -> list[Utterance]:
    """Every row of the files, in order.

    If `labelled`, there must be rows, each with a text and an intent. Otherwise there is a row for each row in.
    """
    rows = []
    paths = expand(files)
    for path in paths:
        found = format_of(path)
        for number, row in found.read(path, columns):
            if labelled and (cause := _lack(row)):
                raise broken(path, number, cause, found.unit)
            rows.append(row)
    if labelled and not rows:
        raise UserError(f"{', '.join(map(str, paths))}: no utterances in it. Check that this is the file you meant.")
    if labelled:
        _warn_of_lookalikes(rows)
    return rows


def scan_utterances(path: Path, columns: Columns = _USUAL) -> Iterator[pl.DataFrame]:
    """`row`, `text`, `intent` and `domain` of the rows that `read_utterances(labelled=False)` gives, in batches.

    `row` counts from 0. Slots are checked only when a row is taken.
    """
    start = 0
    for batch in format_of(path).scan(path, columns):
        if len(batch):
            yield batch.with_row_index("row", start).cast({"row": pl.Int64})
            start += len(batch)


def take_utterances(path: Path, rows: Iterable[int], columns: Columns = _USUAL) -> list[Utterance]:
    """The rows that `scan_utterances` numbered so, in full and in the order asked for."""
    asked = list(rows)
    wanted = set(asked)
    taken = [row for _, row in itertools.islice(format_of(path).take(path, columns, wanted), len(wanted))]
    if len(taken) < len(wanted):
        raise UserError(f"{path} has no row {max(wanted) + 1}. If it changed while it was being read, run this again.")
    by_position = dict(zip(sorted(wanted), taken, strict=True))
    return [by_position[position] for position in asked]


def scan_table(path: Path, *, number: str | None = None) -> Iterator[pl.DataFrame]:
    """Any table's own columns, in batches. CSV and xlsx cells are text; a JSONL batch has the fields of its own lines.

    `number` names a further column, for each row's line or row number in the file.
    """
    found = format_of(path)
    if not isinstance(found, Table):
        raise UserError(f"{path} is {found.name}, which has no columns. Use JSONL, CSV, TSV, Parquet or xlsx.")
    for batch in found.batches(path, _USUAL):
        if len(batch):
            yield batch.rename({NUMBER: number}) if number else batch.drop(NUMBER)


def _lack(row: Utterance) -> str | None:
    if not row.text.strip():
        return "the text is empty. Fill it in, or remove the row."
    if row.intent is None:
        others = f", or name its column with columns.intent=NAME (there are {listed(row.extra)})" if row.extra else ""
        return f'"{row.text[:40]}" has no intent. Give it one{others}.'
    return None


def _warn_of_lookalikes(rows: list[Utterance]) -> None:
    """`Greet` beside `greet` may be a slip or two classes. They stay apart, since joining them could not be undone."""
    for kind, labels in (("intents", {row.intent for row in rows}), ("domains", {row.domain for row in rows})):
        first: dict[str, str] = {}
        for label in sorted(filter(None, labels)):
            if (other := first.setdefault(fold(label).rstrip("."), label)) != label:
                logger.warning(f"The {kind} {other!r} and {label!r} are different classes. If one is a slip, mend it.")
