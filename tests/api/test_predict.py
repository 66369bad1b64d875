import io
import json
from pathlib import Path

import pytest

from nlusift import api
from nlusift.cli.main import main
from nlusift.errors import UserError

RUN = Path(__file__).parents[1] / "runs/format_v1"
TEXT = "book a taxi, for monday"


def test_a_text_is_answered_on_standard_output(capsys):
    assert main(["predict", f"checkpoint={RUN}", f"text={TEXT}"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["text"] == TEXT
    assert {"intent", "confidence", "scope_score", "out_of_scope"} <= answer.keys()


@pytest.mark.parametrize("piped", [f"{TEXT}\r\nhello\r\n", f'{{"text": "{TEXT}"}}\n{{"text": "hello"}}\n'])
def test_standard_input_is_read_as_a_file_is(monkeypatch, piped):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert api.predict(checkpoint=RUN).rows == api.predict(checkpoint=RUN, text=[TEXT, "hello"]).rows


def test_nothing_to_label_is_an_error(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    with pytest.raises(UserError, match="nothing to label"):
        api.predict(checkpoint=RUN)


def test_answers_can_have_the_shape_of_rasas(tmp_path):
    (row,) = api.predict(checkpoint=RUN, text=TEXT, shape="rasa", out=tmp_path / "out.jsonl").rows
    parsed = json.loads((tmp_path / "out.jsonl").read_text())
    assert parsed["intent"]["name"] == ("nlu_fallback" if row.extra["out_of_scope"] else row.intent)
    assert {"name": row.intent, "confidence": row.extra["confidence"]} in parsed["intent_ranking"][:2]
    assert [(e["entity"], e["value"]) for e in parsed["entities"]] == [(s.type, row.value(s)) for s in row.slots]
    assert parsed["entities"]
