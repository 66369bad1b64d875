import gzip
import re

import pytest

from nlusift.data.formats import read_utterances, scan_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

ROW = '{"text": "a", "intent": "x"}\n'
NLU = "nlu:\n- intent: x\n  examples: |\n    - fine\n"
LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
)

IN_EVERY_READER = [
    ("a.jsonl", ROW + "\n" + '{"text": "b", "int', "line 3: not valid JSON"),
    ("a.jsonl", ROW + '["b", "x"]\n', "line 2: not an object"),
    ("a.jsonl", ROW + '{"intent": "x"}\n', "line 2: no text field"),
    ("a.jsonl", ROW + '{"text": "b", "intent": {"x": "y"}}\n', "line 2: intent holds a list or an object"),
    ("a.jsonl", ROW + '{"text": "\\ud83d", "intent": "x"}\n', "line 2: not valid JSON"),
    (
        "a.jsonl",
        ROW + '{"text": "b", "x": ' + "[" * 50_000 + "]" * 50_000 + "}\n",
        "line 2: nested deeper than the limit of 200",
    ),
    ("a.jsonl", ROW + "x" * 1_000_001, "line 2: longer than the limit of 1,000,000"),
    ("a.jsonl.gz", gzip.compress(ROW.encode() * 99)[:-20], "cut short"),
    ("a.csv", "text,intent\na,x\n\nhi, there,x\n", "line 4: 3 cells under a header of 2"),
    ("a.csv", 'text,intent\n"a\nb",x\n"open,x\nc,x\n', "line 4: a quoted cell is not closed"),
    ("a.csv", "text,intent\ncafé,x\n".encode() + b"caf\xe9,x\n", "line 3: not text in one encoding"),
    ("a.csv", "text,intent\na,x\n".encode("utf-16-le"), "line 1: not text in one encoding"),
    ("a.csv", b"PK\x03\x04\x00\x00", "line 1: not text"),
    ("a.parquet", "text,intent\n", "not a readable Parquet file"),
    ("a.xlsx", "text,intent\n", "not a readable workbook"),
    ("a.json", '{\n"Play": [\n{"data": [}\n', "line 3: not valid JSON"),
    ("a.json", "[" * 100_000, "line 1: nested deeper"),
    ("a.json", '{"Play": [{"data": [{"text": "a"}]}, {"data": "b"}]}', "utterance 2: under Play"),
    ("a.json", '["a", "b"]', "expected a Snips dataset"),
    ("a.yml", NLU + "    no dash\n", 'line 5: "no dash" does not start'),
    ("a.yml", NLU + "    - [a]{entity: b}\n", "line 5: cannot read the mark after [a]"),
    ("a.yml", NLU + "    - call [Ann](name\n", "line 5: the mark after [Ann] is not closed"),
    ("a.yml", NLU + '    - [a]{"role": "b"}\n', "line 5: the mark after [a] names no entity"),
    ("a.yml", NLU + "  intent: y\n", "line 5: this key is given twice"),
    ("a.yml", NLU + "- intnet: y\n", "line 5: expected `- intent: NAME`"),
    ("a.yml", NLU + "- intent: y\n", "line 5: this intent has no list of examples"),
    ("a.yml", NLU.replace("|", ">"), "line 3: `>` joins"),
    ("a.yml", NLU + " - intent: y\n", "line 5: not valid YAML"),
    ("a.yml", "nlu: " + "[" * 100_000, "line 1: nested deeper"),
    ("a.yml", "nlu: &a [*a]", "line 1: nested deeper"),
    ("a.yml", LAUGHS, "aliases repeat more than the limit"),
    ("a.yml", "stories: []", "has no nlu: section"),
    ("a.conll", "# intent = x\na\tB-c\nb\tgenre\n", "line 3: 'genre' is not a slot tag"),
    ("a.conll", "# intent = x\na\tO\n# intent = y\nb\tO\n", "line 3: a second intent"),
    ("a.conll", "\n# text = a b\n# intent = x\na\tO\n", "line 2: the labelled words"),
    ("a.docx", "", "does not tell its format"),
]
WHEN_READ_IN_FULL = [
    ("a.jsonl", ROW + '{"text": "b"}\n', 'line 2: "b" has no intent'),
    ("a.jsonl", ROW + '{"text": " ", "intent": "x"}\n', "line 2: the text is empty"),
    ("a.jsonl", ROW[:-2] + ', "slots": [{"type": "t", "start": 0, "end": 2}]}', "line 1: the slot t runs from 0 to 2"),
    ("a.jsonl", ROW[:-2] + ', "slots": [{"type": "t", "start": 0}]}', "line 1: cannot read the slot"),
    ("a.jsonl", ROW[:-2] + ', "annot_utt": "[t : b]"}', "line 1: the labelled words"),
    ("a.csv", "text,intent\n", "no utterances"),
    ("a.csv", "\n\n,\n", "no utterances"),
    ("a.csv", "\n" * 40 + "text,intent\na,x\n", "no header among its first 30 rows"),
]


def cases(table):
    return [pytest.param(*case, id=f"{case[0]} {case[2]}") for case in table]


@pytest.fixture
def path(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


@pytest.mark.parametrize(("name", "content", "message"), cases(IN_EVERY_READER + WHEN_READ_IN_FULL))
def test_a_broken_file_gets_its_name_line_and_cause(path, message):
    with pytest.raises(UserError, match=f"{re.escape(str(path))}.*{re.escape(message)}"):
        read_utterances(path)


@pytest.mark.parametrize(("name", "content", "message"), cases(IN_EVERY_READER[:15]))
def test_streaming_a_table_gives_the_same_error(path, message):
    with pytest.raises(UserError, match=f"{re.escape(str(path))}.*{re.escape(message)}"):
        list(scan_utterances(path))


@pytest.mark.parametrize(
    ("tags", "labels", "message"),
    [
        ("O\nO\n", "x\nx\n", r'seq\.out, line 2: 1 tags for 2 words \("b c"\)'),
        ("O\nO O\n", "x\n", "label, line 2: the file ends before"),
    ],
)
def test_a_seq_folders_error_names_the_file_at_fault(tmp_path, tags, labels, message):
    for name, content in {"seq.in": "a\nb c\n", "seq.out": tags, "label": labels}.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read_utterances(tmp_path)


def test_a_line_of_exactly_the_limit_is_read(tmp_path):
    (tmp_path / "a.txt").write_text("a\n" + "é" * 1_000_000 + "\nb", encoding="utf-8")
    assert [len(row.text) for row in read_utterances(tmp_path / "a.txt", labelled=False)] == [1, 1_000_000, 1]


def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("nlusift.data.formats.streams.MAX_DOCUMENT", 10)
    (tmp_path / "a.yml").write_text(NLU)
    with pytest.raises(UserError, match="larger than this format's limit"):
        read_utterances(tmp_path / "a.yml")


@pytest.mark.parametrize("name", ["long.jsonl", "long.csv"])
def test_a_text_within_the_limit_is_written_although_its_slots_take_its_line_past_it(tmp_path, name):
    slots = tuple(Slot("genre", start, start + 4) for start in range(0, 10_000, 5))
    (loss,) = write_utterances([Utterance("jazz " * 190_000, "play", slots=slots)], tmp_path / name)
    assert "longer than" in loss and (tmp_path / name).read_text().count("genre") == 2000
