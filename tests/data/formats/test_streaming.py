"""Blocks are made tiny here, so that a few rows cross every boundary and go through both parsers."""

import contextlib
import csv
import itertools
import json
from unittest import mock

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlusift.data.formats import (
    read_utterances,
    scan_table,
    scan_utterances,
    streams,
    take_utterances,
    write_utterances,
)
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

TEXTS = st.text("ab ,\"'=\r\n\t[]{}\\é🎵\ufeff\u2028", max_size=6)


@contextlib.contextmanager
def tiny_blocks():
    with mock.patch.object(streams, "_CHUNK", 8), mock.patch.object(streams, "_CHUNKS_A_BLOCK", 2):
        yield


def scanned(path):
    return [row for batch in scan_utterances(path) for row in batch.rows()]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.tsv.gz", "a.parquet", "a.yml", "a.conll", "a.json"])
def test_scanning_and_taking_give_the_rows_that_were_written(tmp_path, monkeypatch, name):
    rows = [
        Utterance(f"é {n}", f"00{n % 3}", "d" if n % 2 else None, (Slot("t", 0, 1),), {"id": f"{n}"}) for n in range(12)
    ]
    write_utterances(rows, tmp_path / name)
    for module in ("base", "parquet"):
        monkeypatch.setattr(f"nlusift.data.formats.{module}.BATCH_ROWS", 5)
    with tiny_blocks():
        batches = list(scan_utterances(tmp_path / name))
        assert take_utterances(tmp_path / name, [11, 0, 5, 0]) == [rows[11], rows[0], rows[5], rows[0]]
    assert len(batches) > 1
    assert pl.concat(batches).rows() == [(n, row.text, row.intent, row.domain) for n, row in enumerate(rows)]


@given(
    texts=st.lists(TEXTS.filter(lambda text: not text.startswith("'")), max_size=6), end=st.sampled_from(["\n", "\r\n"])
)
def test_csv_cells_are_those_that_were_written_whichever_parser_reads_them(tmp_path_factory, texts, end):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        quoting = csv.QUOTE_ALL if end == "\n" else csv.QUOTE_MINIMAL
        csv.writer(file, lineterminator=end, quoting=quoting).writerows(
            [("text", "intent"), *((text, "x") for text in texts)]
        )
    with tiny_blocks():
        assert scanned(path) == [(n, text, "x", None) for n, text in enumerate(texts)]


VALUES = TEXTS | st.integers() | st.floats() | st.booleans() | st.none() | st.sampled_from(["007", " e\u0301 ", "1.0"])


@given(
    records=st.lists(st.fixed_dictionaries({"text": VALUES}, optional={"intent": VALUES}), max_size=5),
    escape=st.booleans(),
)
def test_scanned_json_lines_are_the_rows_that_are_read(tmp_path_factory, records, escape):
    path = tmp_path_factory.getbasetemp() / "values.jsonl"
    path.write_text("".join(json.dumps(record, ensure_ascii=escape) + "\n" for record in records), encoding="utf-8")
    rows = read_utterances(path, labelled=False)
    assert len(rows) == len(records)
    with tiny_blocks():
        assert scanned(path) == [(n, row.text, row.intent, None) for n, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "text,intent\n" + '"a\nb",x\n\n' * 3 + "a,b,c\n"), ("a.jsonl", '{"text": "a"}\r\n\r\n' * 5 + "{\r\n")],
)
def test_an_error_in_a_late_block_has_its_line_in_the_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    with tiny_blocks(), pytest.raises(UserError, match="line 11:"):
        scanned(tmp_path / name)


def test_taking_a_row_that_is_gone_is_an_error(tmp_path):
    (tmp_path / "a.txt").write_text("a\n")
    with pytest.raises(UserError, match="has no row 3"):
        take_utterances(tmp_path / "a.txt", [2])


def test_any_table_is_scanned_as_text_with_its_line_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("Turns\n\nid;when;channel\n007;2024-01-02;text\n\nNA;;voice\n")
    assert pl.concat(scan_table(tmp_path / "a.csv", number="line")).to_dicts() == [
        {"id": "007", "when": "2024-01-02", "channel": "text", "line": 4},
        {"id": "NA", "when": None, "channel": "voice", "line": 6},
    ]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_json_fields_keep_their_types_and_late_fields_are_kept(tmp_path, gap):
    (tmp_path / "a.jsonl").write_text(
        '{"id": 7, "at": "2024-01-02", "nlu": {"p": 1}, "p": 1}\n'
        + gap
        + '{"id": "007", "nlu": {"p": 0.5, "q": "x"}, "p": 0.5}\n'
    )
    assert pl.concat(scan_table(tmp_path / "a.jsonl")).to_dicts() == [
        {"id": "7", "at": "2024-01-02", "nlu": {"p": 1, "q": None}, "p": 1},
        {"id": "007", "at": None, "nlu": {"p": 0.5, "q": "x"}, "p": 0.5},
    ]


def test_of_a_json_field_given_twice_the_last_counts(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a", "intent": "old", "intent": "new"}\n')
    assert scanned(tmp_path / "a.jsonl") == [(0, "a", "new", None)]


@pytest.mark.parametrize(
    "ends", list(itertools.product(["\n", "\r\n", "\r", "\n\n"], ["\n", "\r", "\r\n"], ["", "\r", "\n"]))
)
def test_jsonl_rows_are_scanned_and_taken_whatever_ends_their_lines(tmp_path, ends):
    path = tmp_path / "a.jsonl"
    path.write_bytes("".join(f'{{"text": "{text}"}}{end}' for text, end in zip("é語c", ends, strict=True)).encode())
    assert [text for batch in scan_utterances(path) for text in batch["text"]] == list("é語c")
    assert [row.text for row in take_utterances(path, [2, 1, 0])] == list("c語é")
