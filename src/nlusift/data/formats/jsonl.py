"""JSON Lines: the project's own format, and MASSIVE's."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic_core import from_json

from nlusift.data.formats.base import Located, labels_frame, reject
from nlusift.data.formats.columns import Columns, Found
from nlusift.data.formats.records import cell_text, columns_of, from_labelling_tool, json_text, records_of, utterance_of
from nlusift.data.formats.streams import MAX_NESTING, TOO_DEEP, Block, blocks, first_lines, suffix
from nlusift.data.formats.table import NUMBER, Table, is_plain, labels, positions_within, with_numbers
from nlusift.data.utterance import Utterance

_AROUND = " \t\ufeff\x1a"
_PAIR = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..")
_SURROGATE = r"\\u[dD][89a-fA-F]"
_DEEP = rf"(?:[\[{{][^\[{{\n]*){{{MAX_NESTING}}}"


class JsonLines(Table):
    name = "JSONL"
    suffixes = (".jsonl", ".ndjson")
    general = True

    def claims(self, path: Path) -> bool:
        """Many tools give JSON Lines the suffix `.json`."""
        if suffix(path) != ".json" or not path.is_file():
            return False
        try:
            start = [line.strip(_AROUND) for line in first_lines(path) if line.strip(_AROUND)][:2]
            return len(start) == 2 and all(isinstance(from_json(line), dict) for line in start)
        except ValueError:
            return False

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        return from_labelling_tool((record for _, record in _records(_lines(next(blocks(path))), path)), columns)

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        for block, found in _found_blocks(path, columns):
            yield from _utterances(_lines(block), found, path)

    def scan(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        for block, found in _found_blocks(path, columns):
            schema = {name: pl.String for name in found[:3] if name}
            batch = _quickly(block, schema)
            if batch is not None and _is_plain(block, batch, found) and not _repeats_a_field(block, batch):
                yield labels(batch, found)
            else:
                yield labels_frame(_utterances(_lines(block), found, path))

    def marks_slots(self, path: Path, columns: Columns) -> bool:
        likely = ((block, found) for block, found in _found_blocks(path, columns) if f'"{found.slots}"' in block.text)
        return any(row.slots_marked for block, found in likely for _, row in _utterances(_lines(block), found, path))

    def take(self, path: Path, columns: Columns, wanted: Collection[int]) -> Iterator[Located]:
        start = 0
        for block, found in _found_blocks(path, columns):
            filled = None if _all_objects(block) else _lines(block)
            size = block.size if filled is None else len(filled)
            taken = (filled[at] if filled else block.line(at) for at in positions_within(wanted, start, size))
            yield from _utterances(taken, found, path)
            start += size

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        """Each batch has the fields and types of its own lines."""
        for block in blocks(path):
            batch = _quickly(block, None)
            yield _carefully(block, path) if batch is None else with_numbers(batch, block.first)

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(json_text(record) + "\n" for record in records_of(rows))


FORMAT = JsonLines()


def json_fault(error: ValueError) -> tuple[int, str]:
    """The line and the cause of the JSON parser's complaint."""
    if not (match := re.fullmatch(r"(.*) at line (\d+) column (\d+)", str(error), re.DOTALL)):
        return 1, f"not valid JSON ({error}). Fix it."
    if "recursion" in match[1]:
        return int(match[2]), TOO_DEEP
    return int(match[2]), f"not valid JSON ({match[1].replace('EOF', 'it ends')}, at column {match[3]}). Fix it."


def _lines(block: Block) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    return [(number, line) for number, line in enumerate(block.lines(), block.first) if line.strip(_AROUND)]


def _records(numbered: Iterable[tuple[int, str]], path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in numbered:
        try:
            record = from_json(line.strip(_AROUND))
        except ValueError as error:
            reject(path, number, json_fault(error)[1])
            continue
        if isinstance(record, dict):
            yield number, record
        else:
            reject(path, number, 'not an object. Each line should look like {"text": "play jazz", ...}.')


def _found_blocks(path: Path, columns: Columns) -> Iterator[tuple[Block, Found]]:
    found = None
    for block in blocks(path):
        if found is None and (filled := _lines(block)):
            found = columns_of((record for _, record in _records(filled, path)), columns, path)
        if found:
            yield block, found


def _utterances(numbered: Iterable[tuple[int, str]], found: Found, path: Path) -> Iterator[Located]:
    for number, record in _records(numbered, path):
        try:
            yield number, utterance_of(record, found)
        except ValueError as error:
            reject(path, number, error)


def _quickly(block: Block, schema: dict[str, Any] | None) -> pl.DataFrame | None:
    """A block as polars parses it, or None where that might not agree with the line-by-line parser."""
    if not _all_objects(block) or ("\\" in block.text and re.search(_SURROGATE, _PAIR.sub("", block.text))):
        return None
    if np.diff(block.bounds).max() >= MAX_NESTING and block.has(_DEEP):
        return None
    try:
        batch = pl.read_ndjson(block.data, schema=schema, infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None
    return batch if len(batch) == block.size else None


def _all_objects(block: Block) -> bool:
    """Whether every line begins as an object does, after a line feed."""
    firsts = np.frombuffer(block.data, np.uint8)[block.bounds[:-1]]
    return len(firsts) == block.size and bool((firsts == ord("{")).all())


def _repeats_a_field(block: Block, batch: pl.DataFrame) -> bool:
    """Of a field that is given twice, polars takes the first and other parsers the last."""
    names = [pl.escape_regex(column.name) for column in batch if block.text.count(f'"{column.name}"') > column.count()]
    return any(block.has(rf'"{name}"\s*:[^{{}}\n]*"{name}"\s*:') for name in names)


def _is_plain(block: Block, batch: pl.DataFrame, found: Found) -> bool:
    """Whether every row has a text, and no value may be polars' own spelling of a list, an object or a fraction."""
    spelt = r"(?s)^(\[.*\]|\{.*\}|-?[0-9]+[.eE][-+0-9eE]+|-?[0-9]{16,})$"
    if not is_plain(batch, found) or (found.slots and block.has(r"\[(IN|in):")):
        return False
    return not batch[found.text].has_nulls() and not any(column.str.contains(spelt).any() for column in batch)


def _carefully(block: Block, path: Path) -> pl.DataFrame:
    """A batch parsed line by line. Where polars finds no one type for a field, every field is text."""
    records = dict(_records(_lines(block), path))
    if not any(records.values()):
        return pl.DataFrame(schema={NUMBER: pl.Int64})
    try:
        batch = pl.read_ndjson("\n".join(map(json_text, records.values())).encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError:
        texts = [{name: cell_text(value) for name, value in record.items()} for record in records.values()]
        batch = pl.DataFrame(texts, infer_schema_length=None)
    return batch.with_columns(pl.Series(NUMBER, list(records), pl.Int64))
