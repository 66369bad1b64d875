import polars as pl
import pytest

from nlusift.data.formats import expand, read_utterances, scan_utterances, take_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

SLOT = '[{"type": "genre", "start": 5, "end": 9}]'
PLAIN = "nlu:\n- intent: stop\n  examples: |\n    - stop\n"
MARKED = "nlu:\n- intent: play\n  examples: |\n    - play [jazz](genre)\n"


@pytest.mark.parametrize(
    ("name", "content", "no_slots"),
    [
        ("a.csv", "text,intent\nstop,stop\n", [False]),
        ("a.csv", "text,intent,slots\nstop,stop,\nplay jazz,play,O B-genre\nhm,,\n", [True, False, False]),
        ("a.jsonl", '{"text": "stop", "intent": "stop"}\n', [False]),
        ("a.jsonl", '{"text": "stop", "intent": "stop", "slots": []}\n', [True]),
        ("a.jsonl", f'{{"text": "stop", "intent": "stop"}}\n{{"text": "play jazz", "slots": {SLOT}}}\n', [True, False]),
        ("a.yml", PLAIN, [False]),
        ("a.yml", PLAIN + MARKED.removeprefix("nlu:\n"), [True, False]),
        ("a.conll", "stop O\n", [True]),
        ("a.txt", "stop\n", [False]),
    ],
)
def test_a_row_has_no_slots_only_if_its_file_marks_them(tmp_path, name, content, no_slots):
    (tmp_path / name).write_text(content)
    assert [row.no_slots for row in read_utterances(tmp_path / name, labelled=False)] == no_slots
    assert [take_utterances(tmp_path / name, [at])[0].no_slots for at in range(len(no_slots))] == no_slots


def test_the_files_of_a_rasa_project_mark_slots_together(tmp_path):
    for name, content in {"a.yml": PLAIN, "b.yml": MARKED, "c.csv": "text,intent\nhi,greet\n"}.items():
        (tmp_path / name).write_text(content)
    assert [row.slots_marked for row in read_utterances(tmp_path)] == [True, True, False]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.parquet", "a.conll"])
@pytest.mark.parametrize("first", [0, 1, 3])
def test_writing_keeps_none_apart_from_not_marked(tmp_path, name, first):
    rows = [
        Utterance("play jazz", "play", slots=(Slot("genre", 5, 9),)),
        Utterance("stop", "stop", no_slots=True),
        Utterance("hm", no_slots=True),
        Utterance("play soul", "play"),
        Utterance("moo", no_intent=True),
        Utterance("later"),
    ][first:]
    assert write_utterances(rows, tmp_path / name) == []
    back = read_utterances(tmp_path / name, labelled=False)
    assert [(row, row.no_slots, row.no_intent) for row in back] == [(row, row.no_slots, row.no_intent) for row in rows]


@pytest.mark.parametrize(("other", "intent"), [("greet", "out_of_scope"), ("oos", "oos")])
def test_a_training_row_that_no_intent_fits_is_out_of_scope(tmp_path, other, intent):
    write_utterances([Utterance("a", other), Utterance("b", no_intent=True)], tmp_path / "a.jsonl")
    assert read_utterances(tmp_path / "a.jsonl")[1].intent == intent


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_placeholders_are_no_labels(tmp_path, caplog, name):
    frame = pl.DataFrame({"text": ["a", "b", "c"], "intent": ["greet", "-1", "nlu_fallback"]})
    path = tmp_path / name
    {".csv": frame.write_csv, ".jsonl": frame.write_ndjson, ".parquet": frame.write_parquet}[path.suffix](path)
    assert pl.concat(scan_utterances(path))["intent"].to_list() == ["greet", None, None]
    assert take_utterances(path, [2]) == [Utterance("c", extra={"raw_intent": "nlu_fallback"})]
    assert read_utterances(path) == [Utterance("a", "greet")]
    assert "2 of 3 rows are left out" in caplog.text


def test_a_logged_answer_is_no_label(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(f'{{"text": "play jazz", "intent": {{"name": "play", "confidence": 0.5}}, "entities": {SLOT}}}\n')
    (row,) = read_utterances(path, labelled=False)
    assert (row.intent_marked, row.slots_marked, row.extra["raw_intent"]["name"]) == (False, False, "play")
    assert pl.concat(scan_utterances(path))["intent"].to_list() == [None]


OUTPUTS = [
    *("run/result.json", "run/counts.parquet", "run/picks.jsonl", "run/predictions/test.jsonl", "run/model/vocab.txt"),
    *("sweep/sweep.json", "sweep/summary.csv", "why/attributions.jsonl", "why/word_scores.csv"),
    *("audit/index.html", "audit/rows.csv", f"store/select-{'0a' * 12}/out/picks.jsonl"),
    *("sweep/wandb/offline-run-20240101_120000-abc/files/a.jsonl", "sweep/wandb/staging/b.jsonl"),
]


@pytest.mark.parametrize("given", [".", "*", "**/*", "**/*.jsonl"])
def test_a_folder_or_a_pattern_never_takes_in_our_own_outputs(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    for name in [*OUTPUTS, "data/picks.jsonl", "run/mine.jsonl"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('{"text": "a", "intent": "x"}\n')
    assert [path.as_posix() for path in expand(given)] == ["data/picks.jsonl", "run/mine.jsonl"]
    assert read_utterances("run/picks.jsonl") == [Utterance("a", "x")]
    with pytest.raises(UserError, match="only nlusift's own outputs"):
        expand("run/predictions")
