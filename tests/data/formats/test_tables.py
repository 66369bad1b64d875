import gzip
import json

import polars as pl
import pytest
import xlsxwriter

from nlusift.data.formats import Columns, expand, read_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

ROWS = [Utterance("café, s’il vous plaît", "order"), Utterance("NA", "007"), Utterance("null", "7")]
CLEAN = 'text,intent\n"café, s’il vous plaît",order\nNA,007\nnull,7\n'
SEMICOLONS = "text;intent\ncafé, s’il vous plaît;order\nNA;007\nnull;7\n"

SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.strip().encode(),
    "semicolons": SEMICOLONS.encode(),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "utf-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "utf-16 big-endian": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "title": f"Utterances\n\n{CLEAN}".encode(),
    "title with a comma": f"Bot data, March\nExported by:,Ops\n{CLEAN}".encode(),
    "title in a padded row": f"Bot data;\n;\n{SEMICOLONS}".encode(),
    "blank rows": CLEAN.replace("\n", "\n\n , \n").encode(),
    "letter case": CLEAN.replace("text,intent", "TEXT, Intent ").encode(),
    "other names": CLEAN.replace("text,intent", "Utterance,Category").encode(),
    "empty last column": CLEAN.replace("\n", ",\n").encode(),
    "typed with spaces": 'label, query\norder, "café, s’il vous plaît"\n007, NA\n7, null\n'.encode(),
    "padded labels": CLEAN.replace("order", " order\xa0").encode(),
    "repeated header": CLEAN.replace("NA,", "text,intent\nNA,").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
}


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 1, cells)
    return path


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_rows(tmp_path, way):
    assert read_utterances(saved(tmp_path, "données [1]/Été (2), v3.CSV", SAVED[way])) == ROWS


def test_excels_unicode_text_is_a_table_though_it_ends_in_txt(tmp_path):
    assert read_utterances(saved(tmp_path, "a.txt", SAVED["utf-16 with tabs"])) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_is_right_when_the_first_accent_comes_late(tmp_path, encoding):
    content = "text,intent\n" + f"{'a' * 1000},x\n" * 1500 + "café,x\n"
    assert read_utterances(saved(tmp_path, "a.csv", content.encode(encoding)))[-1].text == "café"


def test_a_tsv_may_be_quoted_or_not(tmp_path):
    unquoted = saved(tmp_path, "a.tsv", 'text\tintent\n"Help" by them\tplay\n"open\tx\n')
    quoted = saved(tmp_path, "b.tsv", 'text\tintent\n"""Help"" by them"\tplay\n"""open"\tx\n')
    assert read_utterances([unquoted, quoted]) == [Utterance('"Help" by them', "play"), Utterance('"open', "x")] * 2


def test_a_single_column_is_not_split_at_its_commas(tmp_path):
    rows = read_utterances(saved(tmp_path, "a.csv", 'text\nhi, there\n"a, b"\nc; d\n'), labelled=False)
    assert [row.text for row in rows] == ["hi, there", "a, b", "c; d"]


def test_a_workbook_is_read_past_its_title_notes_and_blank_rows(tmp_path):
    data = [["Bot data"], [], ["Query", "LABEL"], [ROWS[0].text, "order"], [], ["NA", "007"], ["null", 7]]
    assert read_utterances(workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=data)) == ROWS


def test_a_workbooks_error_names_the_row_that_excel_shows(tmp_path):
    with pytest.raises(UserError, match='row 5: "b" has no intent'):
        read_utterances(workbook(tmp_path / "a.xlsx", data=[[], [], ["text", "intent"], ["a", "x"], ["b"]]))


def test_two_sheets_of_utterances_are_not_guessed_between(tmp_path):
    path = workbook(tmp_path / "a.xlsx", train=[["text", "intent"], ["a", "x"]], test=[["text", "intent"], ["b", "x"]])
    with pytest.raises(UserError, match=r"train and test.*columns\.sheet=NAME"):
        read_utterances(path)
    assert read_utterances(path, Columns(sheet="test")) == [Utterance("b", "x")]


def test_named_columns_win_and_the_rest_pass_through(tmp_path):
    path = saved(tmp_path, "a.csv", "Title\nSaid,Meant,category,Area\nhi,greet,old,chat\n")
    rows = read_utterances(path, Columns(text="said", intent="Meant", domain="area"))
    assert rows == [Utterance("hi", "greet", "chat", extra={"category": "old"})]


def test_files_that_name_a_column_differently_are_read_together(tmp_path):
    headers = {"a.csv": "Said,Q/A,text", "b.csv": "text,intent,id"}
    paths = [saved(tmp_path, name, f"{header}\nhi,greet,other\n") for name, header in headers.items()]
    with pytest.raises(UserError, match=r"b\.csv has no column Said.*columns\.text=Said/NAME"):
        read_utterances(paths, Columns(text="Said", intent="Q/A"))
    assert [row.text for row in read_utterances(paths, Columns(text="Said/text"), labelled=False)] == ["hi", "hi"]


def test_an_empty_name_turns_a_usual_column_into_a_field(tmp_path):
    path = saved(tmp_path, "a.csv", "text,intent,entities\nhi,greet,none found\n")
    assert read_utterances(path, Columns(slots=""))[0].extra == {"entities": "none found"}


@pytest.mark.parametrize(
    ("header", "columns", "message"),
    [
        ("text,label,category", Columns(), "label and category could each hold the intent"),
        ("said,intent,x", Columns(), "its columns are 'said', 'intent', 'x'.*columns.text=NAME"),
        ("said,intent,x", Columns(text="sayd"), "no column sayd; did you mean said"),
        ("text,meant,x", Columns(), "line 2.*columns.intent=NAME.*'meant'"),
        ("text,intent,text", Columns(), "line 1: two columns are called text"),
    ],
)
def test_a_column_that_is_not_certain_is_asked_for(tmp_path, header, columns, message):
    with pytest.raises(UserError, match=message):
        read_utterances(saved(tmp_path, "a.csv", f"{header}\na,b,c\n"), columns)


def test_unlabelled_reading_gives_a_row_for_each_row_in(tmp_path):
    table = saved(tmp_path, "a.csv", "id,text\n1,a\n2,\n3,a\n")
    lines = saved(tmp_path, "a.txt", "a\n\na\n\n")
    records = saved(tmp_path, "a.jsonl", '{"text": "a"}\n{"text": null}\n{"text": "a", "intent": NaN}\n')
    rows = read_utterances([table, lines, records], labelled=False)
    assert [(row.text, row.intent) for row in rows] == [("a", None), ("", None), ("a", None)] * 3


def test_numbers_as_labels_are_read_as_their_digits(tmp_path):
    pl.DataFrame({"text": ["a", "b"], "label": [7.0, None]}).write_parquet(tmp_path / "a.parquet")
    records = saved(tmp_path, "a.jsonl", '{"text": 42, "label": 7}\n{"text": "2024-01-02", "label": "007"}\n')
    rows = read_utterances([tmp_path / "a.parquet", records], labelled=False)
    assert [(row.text, row.intent) for row in rows] == [("a", "7"), ("b", None), ("42", "7"), ("2024-01-02", "007")]


def test_labels_with_composed_and_decomposed_accents_are_one_class(tmp_path):
    rows = read_utterances(saved(tmp_path, "a.csv", "text,intent\na,caf\xe9\nb,cafe\u0301\n"))
    assert {row.intent for row in rows} == {"caf\xe9"}


def test_labels_that_differ_in_case_alone_stay_apart_with_a_warning(tmp_path, caplog):
    rows = read_utterances(saved(tmp_path, "a.csv", "text,intent\na,Greet\nb,greet\nc,007\nd,7\n"))
    assert [row.intent for row in rows] == ["Greet", "greet", "007", "7"]
    assert ["'Greet' and 'greet'" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    "slots",
    [
        {"slots": [{"type": "time", "start": 8, "end": 15}]},
        {"entities": [{"entity": "time", "start": 8, "end": 15}]},
        {"slots": '[{"type": "time", "start": 8, "end": 15}]'},
        {"slots": "O O B-time I-time"},
        {"slots": ["O", "O", "I-time", "I-time"]},
        {"slots": "O O B-time E-time"},
        {"annot_utt": "wake at [time : five am]"},
        {"annot_utt": "wake at[time : five  am] "},
    ],
)
def test_slots_are_read_however_a_record_marks_them(tmp_path, slots):
    path = saved(tmp_path, "a.jsonl", json.dumps({"text": "wake at five am", "intent": "alarm"} | slots))
    assert read_utterances(path) == [Utterance("wake at five am", "alarm", slots=(Slot("time", 8, 15),))]


def test_a_massive_line_has_its_scenario_as_domain_and_keeps_its_partition(tmp_path):
    line = {
        "partition": "dev",
        "scenario": "天气",
        "intent": "ask",
        "utt": "东京冷吗",
        "annot_utt": "[city : 东京] 冷吗",
    }
    rows = read_utterances(saved(tmp_path, "zh-CN.jsonl", json.dumps(line)))
    assert rows == [Utterance("东京冷吗", "ask", "天气", (Slot("city", 0, 2),), {"partition": "dev"})]


def test_a_file_edited_in_place_is_read_afresh(tmp_path):
    assert read_utterances(saved(tmp_path, "a.csv", "text,intent\na,x\n")) == [Utterance("a", "x")]
    assert read_utterances(saved(tmp_path, "a.csv", "text;intent\na;y\n")) == [Utterance("a", "y")]


@pytest.mark.parametrize(
    "given", ["d", "d/*", "**/*.csv", "d/a.csv,d/b.csv", "[d/a.csv, 'd/b.csv']", ["d/a.csv", "d", "./d/a.csv"]]
)
def test_files_may_be_a_folder_a_pattern_or_a_list(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    for name in ("b.csv", "a.csv", ".hidden.csv", "LICENSE"):
        saved(tmp_path, f"d/{name}", CLEAN)
    assert [path.as_posix() for path in expand(given)] == ["d/a.csv", "d/b.csv"]


@pytest.mark.parametrize("given", ["d", "d/*"])
def test_a_folders_notes_and_excel_locks_are_not_data(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    for name, content in {"a.csv": CLEAN, "README.txt": "hi", "~$a.xlsx": "", "config.json": '{"a": 1}'}.items():
        saved(tmp_path, f"d/{name}", content)
    assert [path.name for path in expand(given)] == ["a.csv"]


@pytest.mark.parametrize("given", ["gone.csv", "*.csv", "a.jsonl,gone.csv", "[]", ",", "[a.jsonl"])
def test_a_name_that_matches_nothing_is_an_error(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "a.jsonl", "")
    with pytest.raises(UserError, match=r"no such file|name is empty"):
        expand(given)
