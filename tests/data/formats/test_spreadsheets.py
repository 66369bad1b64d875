import csv
import datetime
import subprocess
import sys

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from nlusift.data.formats import read_utterances, scan_table, skipping_bad_rows, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

PICK = Utterance("open a brand new account", "open", slots=(Slot("kind", 7, 16),))


@pytest.fixture
def sheet(tmp_path):
    book = xlsxwriter.Workbook(tmp_path / "a.xlsx")
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, ["text", "intent"])
    sheet.style, sheet.saved = book.add_format, lambda: book.close() or tmp_path / "a.xlsx"
    return sheet


def test_cells_are_read_as_excel_shows_them(sheet, seen):
    cells = [(datetime.time(7, 30), "h:mm"), (0.5, "0%"), (7, "000"), (12.5, '"$"0.00'), (0.1 + 0.2, "General")]
    for row, (value, code) in enumerate(cells, 1):
        sheet.write(row, 0, value, sheet.style({"num_format": code}))
    sheet.merge_range(1, 1, 3, 1, "first")
    sheet.merge_range(4, 1, 5, 1, "second")
    assert seen(path := sheet.saved()) == [
        *((text, "first") for text in ("7:30", "50%", "007")),
        *((text, "second") for text in ("$12.50", "0.3")),
    ]
    assert pl.concat(scan_table(path))["text"].to_list() == ["07:30:00", "0.5", "7", "12.5", "0.3"]


def test_a_cell_in_the_far_corner_costs_nothing(sheet, seen):
    sheet.write_row(1, 0, ["hi", "greet"])
    sheet.write("XFD1048576", "stray")
    assert seen(sheet.saved()) == [("hi", "greet")]


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory is Linux's")
def test_a_long_text_repeated_in_every_row_is_refused_in_little_memory(sheet):
    sheet.write_column(1, 0, ["a" * 32_000] * 10_000)
    command = 'ulimit -v 4000000; "$0" -m nlusift convert input="$1" out="$1.jsonl"'
    done = subprocess.run(["sh", "-c", command, sys.executable, sheet.saved()], capture_output=True, text=True)
    assert (done.returncode, "more than a workbook's limit" in done.stderr) == (2, True)


def test_a_workbook_has_inline_slots_a_drop_down_and_no_formula(tmp_path, seen):
    path = tmp_path / "a.xlsx"
    rows = [PICK, Utterance("=1+1", extra={"score": 0.25}), Utterance("see [this](link)", "help")]
    assert write_utterances(rows, path, choices={"intent": ["open", "help"]}) == []
    book = openpyxl.load_workbook(path)
    assert [(cell.value, cell.data_type) for cell in book.active["A"][1:3]] == [
        ("open a [brand new](kind) account", "s"),
        ("=1+1", "s"),
    ]
    (rule,) = book.active.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("B2:B4", "choices!$A$1:$A$2")
    assert [cell.value for cell in book["choices"]["A"]] == ["open", "help"]
    book.active["A2"] = "please open my [new](kind) account"
    book.save(path)
    assert seen(path) == [("please open my new account", "open", "kind=new"), ("=1+1", None), (rows[2].text, "help")]


def edited(tmp_path, row, text):
    write_utterances([row], path := tmp_path / "picks.csv")
    header, cells = csv.reader(path.read_text().splitlines())
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, [text, *cells[1:]]])
    return path


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("get a brand new account", "brand new"),
        ("I would like to open a Brand  New account", "Brand  New"),
        ("open a brand newer account", "brand newer"),
        ("a brand-new one", "brand-new"),
    ],
)
def test_a_slot_follows_its_words_when_a_csv_is_edited(tmp_path, seen, text, words):
    assert seen(edited(tmp_path, PICK, text)) == [(text, "open", f"kind={words}")]


def test_two_slots_of_the_same_words_keep_their_order_after_an_edit(tmp_path):
    row = Utterance("Oslo to Oslo", "fly", slots=(Slot("from", 0, 4), Slot("to", 8, 12)))
    (back,) = read_utterances(edited(tmp_path, row, "go from Oslo to Oslo"))
    assert back.slots == (Slot("from", 8, 12), Slot("to", 16, 20))


def test_a_slot_whose_words_were_edited_away_is_an_error(tmp_path):
    with pytest.raises(UserError, match=r'line 2: the slot kind is "brand new", which is not in the text'):
        read_utterances(edited(tmp_path, PICK, "open a savings account"))


def test_brackets_in_a_log_and_links_in_any_table_are_text(save, seen):
    assert seen(save("a.csv", "text\nsee [this](link)\n")) == [("see [this](link)", None)]
    assert seen(save("b.csv", "text,intent\n[us](https://a.com) [x](a.com),y\n")) == [
        ("[us](https://a.com) [x](a.com)", "y")
    ]


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1251", [("включи джаз", "музыка"), ("разбуди меня в шесть", "будильник")]),
        ("cp1250", [("přehraj hudbu", "hudba"), ("vzbuď mě v šest", "budík")]),
        ("cp1252", [("it’s £5", "pay"), ("¿qué hora es?", "time")]),
        ("cp1253", [("παίξε τζαζ", "μουσική"), ("ξύπνα με στις έξι", "ξυπνητήρι")]),
        ("cp1256", [("شغل الجاز", "موسيقى"), ("أيقظني في السادسة", "منبه")]),
        ("gbk", [("播放爵士乐", "音乐"), ("六点叫醒我", "闹钟")]),
        ("shift_jis", [("ジャズをかけて", "音楽"), ("六時に起こして", "アラーム")]),
        ("cp949", [("재즈 틀어줘", "음악"), ("여섯 시에 깨워줘", "알람")]),
    ],
)
def test_legacy_encodings_are_read_rightly(save, seen, encoding, rows):
    content = "".join(f"{text};{intent}\r\n" for text, intent in [("text", "intent"), *rows])
    assert seen(save("a.csv", content.encode(encoding))) == rows


def test_a_parquet_file_from_datasets_has_its_classes_by_name(tmp_path, seen):
    import datasets

    features = datasets.Features(
        tokens=datasets.List(datasets.Value("string")),
        label=datasets.ClassLabel(names=["stop", "play"]),
        ner_tags=datasets.List(datasets.ClassLabel(names=["O", "B-genre"])),
    )
    columns = {"tokens": [["play", "jazz"], ["hm"]], "label": [1, -1], "ner_tags": [[0, 1], [0]]}
    datasets.Dataset.from_dict(columns, features).to_parquet(tmp_path / "a.parquet")
    assert seen(tmp_path / "a.parquet") == [("play jazz", "play", "genre=jazz"), ("hm", None)]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("hi,greet\nhello there,greet\nbye,leave\n", ("hi", "greet")),
        ("greet;hi there\ngreet;hello\nleave;bye\n", ("hi there", "greet")),
        ('"well, hi",say_hi\r\nsee you,say_bye\r\n', ("well, hi", "say_hi")),
        ("play jazz!\tplay jazz !\t[IN:PLAY play [SL:GENRE jazz ] ! ]\n", ("play jazz!", "PLAY", "GENRE=jazz")),
    ],
)
def test_a_table_may_start_with_its_data(save, seen, content, first):
    rows = seen(save("a.csv", content))
    assert (rows[0], len(rows)) == (first, content.count("\n"))


@pytest.mark.parametrize("header", ["said,meant", "Customer says,Reason", "User message,Topic"])
def test_a_header_of_unusual_names_is_not_taken_for_a_row(save, header):
    with pytest.raises(UserError, match=r"columns\.text=NAME"):
        read_utterances(save("a.csv", f"{header}\nhi there,greet\nhello you,greet\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,intent,slots\na,x,\nb,x,O O\nc,d,e,f\nz,x,\n"),
        ("a.jsonl", '{"text": "a", "intent": "x"}\n{"text": "b", "slots": 7}\n{"text\n{"text": "z", "intent": "x"}\n'),
    ],
)
def test_bad_rows_can_be_listed_and_passed_over(save, name, content):
    with skipping_bad_rows() as faults:
        assert [row.text for row in read_utterances(save(name, content))] == ["a", "z"]
    assert len(faults) == 2
