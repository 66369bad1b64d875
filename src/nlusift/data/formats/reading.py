"""Utterances and tables from files of any format."""

import itertools
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from nlusift.data.formats import seq
from nlusift.data.formats.base import Located, broken, collecting_notes, note
from nlusift.data.formats.columns import USUAL, Columns, listed
from nlusift.data.formats.files import Files, expand
from nlusift.data.formats.marks import RAW_INTENT, UNPLACED, settled, without_placeholders
from nlusift.data.formats.registry import format_of
from nlusift.data.formats.table import NUMBER, Table
from nlusift.data.formats.votes import in_one_order
from nlusift.data.labels import OUT_OF_SCOPE, is_out_of_scope, join_aligned
from nlusift.data.utterance import Utterance
from nlusift.data.words import fold
from nlusift.errors import UserError

logger = logging.getLogger(__name__)


def read_utterances(files: Files, columns: Columns = USUAL, *, labelled: bool = True) -> list[Utterance]:
    """Every row of the files, in order.

    If `labelled`, there must be rows, and each comes with a text and an intent: one whose source says that no intent
    fits is out of scope, and one with a placeholder for an intent is left out. Otherwise every row is returned.
    """
    paths = expand(files)
    by_file = read_located(paths, columns)
    if not labelled:
        return [row for located in by_file.values() for _, row in located]
    rows = join_aligned(_labelled(path, located, columns) for path, located in by_file.items())
    if not rows:
        kind = "labelled utterances" if any(by_file.values()) else "utterances"
        raise UserError(f"{', '.join(map(str, paths))}: no {kind} in it. Check that this is the file you meant.")
    if not any(map(seq.FORMAT.claims, paths)):  # published scores on ATIS take its two orders for two classes
        rows = in_one_order(rows)
    _warn_of_lookalikes(rows)
    intents = sorted({row.intent for row in rows if row.intent})
    none = next(filter(is_out_of_scope, intents), OUT_OF_SCOPE)
    return [row if row.intent else replace(row, intent=none) for row in rows]


def read_located(paths: Iterable[Path], columns: Columns = USUAL) -> dict[Path, list[Located]]:
    """Each file's rows, labelled or not, with the number of the line or row on which each starts."""
    kinds = {path: format_of(path) for path in paths}
    by_file = {path: list(kind.read(path, columns)) for path, kind in kinds.items()}
    for path, located in by_file.items():
        _note_doubts(path, located, kinds[path].unit)
    sources = {path: kind if kind.one_project else path for path, kind in kinds.items()}
    marking = {sources[path] for path, located in by_file.items() if any(row.slots_marked for _, row in located)}
    return {
        path: [(number, settled(row, marks_slots=sources[path] in marking)) for number, row in located]
        for path, located in by_file.items()
    }


def read_synonyms(paths: Iterable[Path]) -> dict[str, str]:
    """The value that the files' lists of synonyms give each folded text, where they give just one."""
    values = defaultdict(set)
    for path in paths:
        for text, value in format_of(path).synonyms(path):
            values[fold(text.strip())].add(value)
    return {text: value for text, (value, *others) in sorted(values.items()) if not others and text != value}


def scan_utterances(path: Path, columns: Columns = USUAL) -> Iterator[pl.DataFrame]:
    """`row`, `text`, `intent` and `domain` of the rows that `read_utterances(labelled=False)` gives, in batches.

    `row` counts from 0. Slots are checked only when a row is taken.
    """
    start = 0
    for batch in format_of(path).scan(path, columns):
        if len(batch):
            yield without_placeholders(batch).with_row_index("row", start).cast({"row": pl.Int64})
            start += len(batch)


def take_utterances(path: Path, rows: Iterable[int], columns: Columns = USUAL) -> list[Utterance]:
    """The rows that `scan_utterances` numbered so, in full and in the order asked for."""
    asked = list(rows)
    wanted = set(asked)
    found = format_of(path)
    with collecting_notes():  # the scan gave them
        taken = [row for _, row in itertools.islice(found.take(path, columns, wanted), len(wanted))]
        in_doubt = any(row.intent_marked and not row.slots_marked for row in taken)
        marks = any(row.slots_marked for row in taken) or (in_doubt and found.marks_slots(path, columns))
    if len(taken) < len(wanted):
        raise UserError(f"{path} has no row {max(wanted) + 1}. If it changed while it was being read, run this again.")
    by_position = {at: settled(row, marks_slots=marks) for at, row in zip(sorted(wanted), taken, strict=True)}
    return [by_position[position] for position in asked]


def scan_table(path: Path, *, number: str | None = None) -> Iterator[pl.DataFrame]:
    """Any table's own columns, in batches. CSV and xlsx cells are text; a JSONL batch has the fields of its own lines.

    `number` names a further column, for each row's line or row number in the file.
    """
    found = format_of(path)
    if not isinstance(found, Table):
        raise UserError(f"{path} is {found.name}, which has no columns. Use JSONL, CSV, TSV, Parquet or xlsx.")
    for batch in found.exact_batches(path):
        if len(batch):
            yield batch.rename({NUMBER: number}) if number else batch.drop(NUMBER)


def _labelled(path: Path, located: list[Located], columns: Columns) -> Iterator[Utterance]:
    if all(row.intent_marked and row.text.strip() for _, row in located):
        yield from (row for _, row in located)
        return
    found, unlabelled = format_of(path), []
    gaps = len({row.intent_marked for _, row in located}) == 2 and found.may_lack_labels(path, columns)
    for number, row in located:
        if not row.intent_marked and (gaps or RAW_INTENT in row.extra):
            unlabelled.append(number)
        elif not row.text.strip():
            raise broken(path, number, "the text is empty. Fill it in, or remove the row.", found.unit)
        elif not row.intent_marked:
            way = f", or name its column with columns.intent=NAME (there are {listed(row.extra)})" if row.extra else ""
            raise broken(path, number, f'"{row.text[:40]}" has no intent. Give it one{way}.', found.unit)
        else:
            yield row
    if unlabelled:
        note(
            path,
            f"{len(unlabelled):,} of {len(located):,} rows are left out, as they have no intent, or a placeholder or "
            f"a logged guess for one (first in {found.unit} {unlabelled[0]}).",
        )


def _note_doubts(path: Path, located: list[Located], unit: str) -> None:
    if unplaced := [(number, row.extra[UNPLACED]) for number, row in located if UNPLACED in row.extra]:
        note(
            path,
            f"{len(unplaced):,} of {len(located):,} rows have a slot whose value is not in the text; it is kept in "
            f"the field {UNPLACED} (first in {unit} {unplaced[0][0]}: {str(unplaced[0][1])[:80]}).",
        )
    domains: dict[str, str] = {}
    for _, row in located:
        if row.intent and row.domain and (other := domains.setdefault(row.intent, row.domain)) != row.domain:
            logger.warning(
                f"{path}: the intent {row.intent} is in the domains {other} and {row.domain}, and counts as one "
                "intent. If they are two, give each a name of its own."
            )
            break


def _warn_of_lookalikes(rows: list[Utterance]) -> None:
    """`Greet` beside `greet` may be a typo or two classes. They stay apart, since joining them could not be undone."""
    for kind, labels in (("intents", {row.intent for row in rows}), ("domains", {row.domain for row in rows})):
        first: dict[str, str] = {}
        for label in sorted(filter(None, labels)):
            if (other := first.setdefault(fold(label).rstrip("."), label)) != label:
                logger.warning(f"The {kind} {other!r} and {label!r} are different classes. If one is a typo, fix it.")
