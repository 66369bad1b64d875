import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

JAZZ = {"start": 8, "end": 12, "text": "jazz", "labels": ["genre"]}
PICKS = [
    Utterance("🎷 play jazz", slots=(Slot("genre", 7, 11),), extra={"pick_predicted": "play"}),
    Utterance("stop", extra={"pick_predicted": "play"}),
]


def answer(*intents, spans=(), control="topic", **fields):
    chosen = [{"from_name": control, "to_name": "body", "type": "choices", "value": {"choices": list(intents)}}]
    marked = [{"from_name": "ner", "to_name": "body", "type": "labels", "value": span} for span in spans]
    return {"result": [*(chosen if intents else []), *marked], **fields}


def test_label_studio_tasks_get_what_most_annotators_said(save, seen, caplog):
    answers = {
        "🎷 play jazz": [answer("stop"), answer("play", spans=[JAZZ]), answer("play", spans=[JAZZ])],
        "both": [answer("play", "stop")],
        "checked": [answer("play"), answer("stop", ground_truth=True), answer("play")],
        "tied": [answer("play"), answer("stop")],
        "skipped": [answer("play", was_cancelled=True)],
        "waiting": [],
    }
    tasks = [
        {"id": 1, "data": {"body": text, "source": "web", "label": "old"}, "annotations": each}
        | {"predictions": [answer("play")]}
        for text, each in answers.items()
    ]
    assert seen(path := save("a.json", tasks)) == [
        *[("🎷 play jazz", "play", "genre=jazz"), ("both", "play#stop"), ("checked", "stop")],
        *[("tied", None), ("skipped", None), ("waiting", None)],
    ]
    assert [row.extra.get("review") for row in read_utterances(path, labelled=False)][3:] == [
        "disputed",
        "skipped",
        None,
    ]
    assert len(read_utterances(path)) == 3
    assert all(said in caplog.text for said in ("tied: 1", "skipped: 1", "3 of 6 rows are left out"))


def test_two_sets_of_choices_are_not_guessed_between(save, seen):
    both = {"result": answer("play")["result"] + answer("glad", control="mood")["result"]}
    path = save("a.json", [{"data": {"text": "hi"}, "annotations": [both]}])
    with pytest.raises(UserError, match="topic and mood could each hold the intent"):
        seen(path)
    assert seen(path, intent="topic") == [("hi", "play")]


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_json_min_and_csv_have_a_row_for_each_annotation(save, seen, name):
    rows = [
        (1, "🎷 play jazz", "play", [JAZZ]),
        (1, "🎷 play jazz", "play", [JAZZ]),
        (2, "both", {"choices": ["play", "stop"]}, None),
        (3, "skipped", None, None),
    ]
    names = ("annotation_id", "annotator", "id", "text", "sentiment", "label")
    records = [dict(zip(names, (number, 1, *row), strict=True)) for number, row in enumerate(rows)]
    if name == "a.csv":
        cells = [[json.dumps(c) if isinstance(c, list | dict) else c for c in each.values()] for each in records]
        lines = [",".join('"{}"'.format(str("" if c is None else c).replace('"', '""')) for c in row) for row in cells]
        records = "\n".join([",".join(names), *lines])
    assert seen(save(name, records)) == [
        ("🎷 play jazz", "play", "genre=jazz"),
        ("both", "play#stop"),
        ("skipped", None),
    ]


def test_doccanos_zip_has_a_file_for_each_annotator(tmp_path, seen):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for user, labels in {"a": (["x"], ["x"], []), "b": ([], ["y"], []), "c": ([], ["y"], [])}.items():
            rows = [{"id": n, "text": f"row {n}", "label": label, "Comments": []} for n, label in enumerate(labels)]
            archive.writestr(f"{user}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert seen(tmp_path / "a.zip") == [("row 0", "x"), ("row 1", "y"), ("row 2", None)]
    assert len(read_utterances(tmp_path / "a.zip")) == 2


def test_doccanos_csv_and_relations(save, seen):
    assert seen(save("a.csv", "id,data,label\n1,hi,a#b\n")) == [("hi", "a#b")]
    entity = {"id": 1, "label": "genre", "start_offset": 5, "end_offset": 9}
    assert seen(save("a.jsonl", json.dumps({"text": "play jazz", "entities": [entity], "relations": []}))) == [
        ("play jazz", None, "genre=jazz")
    ]


def test_label_studio_tasks_have_the_guess_as_a_prediction(tmp_path):
    path = tmp_path / "picks.labelstudio.json"
    assert write_utterances(PICKS, path, choices={"intent": ["stop"]}) == []
    task = json.loads(path.read_bytes())[0]
    assert "annotations" not in task
    assert [each["value"] for each in task["predictions"][0]["result"]] == [
        {"choices": ["play"]},
        {"start": 7, "end": 11, "text": "jazz", "labels": ["genre"]},
    ]
    assert [each["value"] for each in task["data"]["intent_choices"]] == ["play", "stop", "out_of_scope"]


def test_doccano_tasks_have_the_guess_filled_in_but_it_is_no_label_until_exported(tmp_path, seen):
    path = tmp_path / "picks.doccano.jsonl"
    assert write_utterances(PICKS, path) == []
    tasks = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    assert (tasks[0]["cats"], tasks[0]["entities"]) == (["play"], [[7, 11, "genre"]])
    assert [row[1] for row in seen(path)] == [None, None]
    path.write_text("".join(json.dumps({"id": 1, **task, "Comments": []}) + "\n" for task in tasks))
    assert [row[1] for row in seen(path)] == ["play", "play"]


@st.composite
def utterances(draw):
    words = draw(st.lists(st.text("ab\"'\\é播🎵", min_size=1, max_size=3), min_size=1, max_size=4))
    at = draw(st.integers(0, len(words)))
    start = len(" ".join([*words[:at], ""]))
    slots = tuple(Slot("from-city", start, start + len(word)) for word in words[at : at + 1])
    intent = draw(st.sampled_from(["yes", "007", "a#b", None]))
    return Utterance(" ".join(words), intent, slots=slots, extra={} if intent else {"pick_predicted": "yes"})


@pytest.mark.parametrize("name", ["a.labelstudio.json", "a.doccano.jsonl"])
@given(rows=st.lists(utterances(), max_size=4))
def test_any_rows_survive_as_tasks(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / name
    assert write_utterances(rows, path) == []
    assert read_utterances(path, labelled=False) == rows
