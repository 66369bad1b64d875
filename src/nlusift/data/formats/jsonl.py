"""JSON Lines: the project's own format, and MASSIVE's."""

import contextlib
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from pydantic_core import from_json

from nlusift.data.formats.base import Located, broken, labels_frame
from nlusift.data.formats.columns import Columns, Found
from nlusift.data.formats.records import columns_of, json_text, record_of, utterance_of
from nlusift.data.formats.streams import MAX_NESTING, TOO_DEEP, blocks, suffix, with_newlines
from nlusift.data.formats.table import NUMBER, Table, labels, positions_within
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_LINE = "line"


class JsonLines(Table):
    name = "JSONL"
    suffixes = (".jsonl", ".ndjson")

    def claims(self, path: Path) -> bool:
        """Many tools give JSON Lines the suffix `.json`."""
        if suffix(path) == ".json" and path.is_file():
            with contextlib.suppress(UserError):
                first = [record for _, record in itertools.islice(_all_records(path), 2)]
                return len(first) == 2
        return False

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        for lines, found in _found_lines(path, columns):
            yield from _utterances(lines, found, path)

    def scan(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        for lines, found in _found_lines(path, columns):
            batch = _quickly(lines, {name: pl.String for name in found[:3] if name})
            if batch is not None and _is_plain(batch, found):
                yield labels(batch, found)
            else:
                yield labels_frame(_utterances(lines, found, path))

    def take(self, path: Path, columns: Columns, wanted: Collection[int]) -> Iterator[Located]:
        start = 0
        for lines, found in _found_lines(path, columns):
            yield from _utterances(lines[positions_within(wanted, start, len(lines))], found, path)
            start += len(lines)

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        """Each batch has the fields and types of its own lines."""
        for lines in _lines(path):
            batch = _quickly(lines, None)
            yield (_carefully(lines, path) if batch is None else batch).with_columns(lines[NUMBER])

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(json_text(record_of(row)) + "\n" for row in rows)


FORMAT = JsonLines()


def json_fault(error: ValueError) -> tuple[int, str]:
    """The line and the cause of the JSON parser's complaint."""
    if not (match := re.fullmatch(r"(.*) at line (\d+) column (\d+)", str(error), re.DOTALL)):
        return 1, f"not valid JSON ({error}). Mend it."
    if "recursion" in match[1]:
        return int(match[2]), TOO_DEEP
    return int(match[2]), f"not valid JSON ({match[1].replace('EOF', 'it ends')}, at column {match[3]}). Mend it."


def _lines(path: Path) -> Iterator[pl.DataFrame]:
    """The lines that are not blank, with their numbers."""
    for first, block in blocks(path):
        lines = pl.Series(_LINE, [with_newlines(block)]).str.split("\n").explode().str.strip_chars(" \t\ufeff\x1a")
        numbered = lines.to_frame().with_row_index(NUMBER, first).filter(pl.col(_LINE) != "")
        if len(numbered):
            yield numbered


def _records(lines: pl.DataFrame, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in lines.iter_rows():
        try:
            record = from_json(line)
        except ValueError as error:
            raise broken(path, number, json_fault(error)[1]) from None
        if not isinstance(record, dict):
            raise broken(path, number, 'not an object. Each line should look like {"text": "play jazz", ...}.')
        yield number, record


def _all_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    return itertools.chain.from_iterable(_records(lines, path) for lines in _lines(path))


def _found_lines(path: Path, columns: Columns) -> Iterator[tuple[pl.DataFrame, Found]]:
    found = None
    for lines in _lines(path):
        found = found or columns_of((record for _, record in _records(lines, path)), columns, path)
        yield lines, found


def _utterances(lines: pl.DataFrame, found: Found, path: Path) -> Iterable[Located]:
    for number, record in _records(lines, path):
        try:
            yield number, utterance_of(record, found)
        except ValueError as error:
            raise broken(path, number, error) from None


def _quickly(lines: pl.DataFrame, schema: dict[str, Any] | None) -> pl.DataFrame | None:
    """The lines as polars parses them, or None where it might not agree with the line-by-line parser."""
    line = lines[_LINE]
    long = line.filter(line.str.len_bytes() > MAX_NESTING)
    if (long.str.count_matches(r"[\[{]") > MAX_NESTING).any() or not line.str.starts_with("{").all():
        return None
    if line.str.contains(r"\\u[dD][89a-fA-F]").any() and _has_half_a_pair(line):
        return None
    try:
        batch = pl.read_ndjson(line.str.join("\n").cast(pl.Binary).item(), schema=schema, infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None
    return batch if len(batch) == len(lines) else None


def _has_half_a_pair(line: pl.Series) -> bool:
    unpaired = line.str.replace_all(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..", "")
    return bool(unpaired.str.contains(r"\\u[dD][89a-fA-F]").any())


def _is_plain(batch: pl.DataFrame, found: Found) -> bool:
    """Whether every row has a text, and no value may be polars' own spelling of a list, an object or a fraction."""
    spelt = r"(?s)^(\[.*\]|\{.*\}|-?[0-9]+[.eE][-+0-9eE]+|-?[0-9]{16,})$"
    return not batch[found.text].has_nulls() and not any(column.str.contains(spelt).any() for column in batch)


def _carefully(lines: pl.DataFrame, path: Path) -> pl.DataFrame:
    """A batch in which a field whose values have no one type is text."""
    records = [record for _, record in _records(lines, path)]
    columns = []
    for name in dict.fromkeys(itertools.chain(*records)):
        values = [record.get(name) for record in records]
        try:
            columns.append(pl.Series(name, values))
        except (TypeError, OverflowError, pl.exceptions.PolarsError):
            texts = [value if isinstance(value, str | None) else json_text(value) for value in values]
            columns.append(pl.Series(name, texts, pl.String))
    return pl.DataFrame(columns)
