import json

import pytest

from nlusift import api
from nlusift.cli.main import main

NLU = "nlu:\n- intent: call\n  examples: |\n    - call [Ann](name)\n- synonym: Ann\n  examples: |\n    - Annie\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("said,intent,id\nhello,greet,007\n")
    (tmp_path / "nlu.yml").write_text(NLU)
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_named_column_is_converted_and_nothing_is_said_to_be_lost(folder, capsys):
    assert main(["convert", "input=a.csv", "out=new/a.jsonl", "columns.text=said"]) == 0
    assert json.loads((folder / "new/a.jsonl").read_text()) == {"text": "hello", "intent": "greet", "id": "007"}
    assert capsys.readouterr() == ("Wrote 1 utterance to new/a.jsonl.\n", "")


def test_what_the_output_cannot_hold_is_said(capsys):
    assert main(["convert", "input=a.csv", "out=train", "columns.text=said"]) == 0
    out, err = capsys.readouterr()
    assert "the field id is lost in 1 of 1 rows" in err
    assert "Not everything could be kept" in out


def test_what_the_input_holds_besides_utterances_is_said():
    assert api.convert(input="nlu.yml", out="b.csv").losses == [
        "nlu.yml: not utterances, and so left out: 1 synonym block."
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("input=nlu.yml out=nlu.yml", "is also an input"),
        ("input=*.yml out=train/../nlu.yml", "is also an input"),
        ("input=nlu.yml out=link.yml", "is also an input"),
        ("input=train/seq.in out=train", "is also an input"),
        ("input=train out=train/label", "a seq.in folder would replace it"),
        ("input=nlu.yml out=.", "is also an input"),
        ("input=nlu.yml out=b.docx", "End its name in .conll"),
        ("input=nlu.yml,broken.jsonl out=a.csv", "broken.jsonl, line 2: not valid JSON"),
        ("input=empty.csv out=a.csv", "no utterances"),
        ("input=nlu.yml out=a.csv columns.txet=a", "columns.txet"),
    ],
)
def test_a_refusal_exits_non_zero_and_changes_no_file(folder, capsys, words, message):
    api.convert(input="nlu.yml", out="train")
    (folder / "link.yml").symlink_to("nlu.yml")
    (folder / "broken.jsonl").write_text('{"text": "a"}\n{"text"\n')
    (folder / "empty.csv").touch()
    before = contents(folder)
    assert main(["convert", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize("out", ["picks.yml", "picks.conll"])
def test_picks_turned_into_training_data_leave_their_reasons_and_the_logs_columns_behind(tmp_path, out):
    pick = {"text": "call Ann", "intent": "call", "sender_id": "u77", "pick_rank": 1, "pick_errors": "ring Bob"}
    (tmp_path / "picks.jsonl").write_text(json.dumps(pick))
    losses = api.convert(input="picks.jsonl", out=out).losses
    written = (tmp_path / out).read_text()
    assert "Ann" in written and "u77" not in written and "Bob" not in written
    assert "sender_id" in " ".join(losses)
