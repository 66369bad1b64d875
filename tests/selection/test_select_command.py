import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from nlusift import api
from nlusift.attribution.attributed import Attributed, AttributedWord, write_attributions
from nlusift.cli.main import main
from nlusift.data.formats import write_utterances
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.selection import scan


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scores.csv").write_text("word,label,score\njazz,music,4\nloud,music,1\nrain,weather,3\n")


def write(name, *rows):
    records = [row if isinstance(row, dict) else dict(zip(("text", "intent"), row, strict=False)) for row in rows]
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def select(**arguments):
    result = api.select(**{"pool": "pool.jsonl", "scores": "scores.csv", "n": 9, "out": "picks.jsonl", **arguments})
    return result, [json.loads(line) for line in Path("picks.jsonl").read_text().splitlines()]


def texts(rows):
    return [row["text"] for row in rows]


def test_picks_come_in_order_from_files_of_several_formats(monkeypatch, capsys):
    monkeypatch.setattr("nlusift.data.formats.parquet.BATCH_ROWS", 1)
    monkeypatch.setattr(scan, "BATCH_BYTES", 1)
    write("a.jsonl", ("play jazz", "music"), ("rain song", "music"))
    Path("b.csv").write_text("Utterance;Label\n\nwill it RAIN?;weather\n")
    Path("c.csv").write_text("text,intent\n")
    write_utterances([Utterance("other", "music"), Utterance("loud jazz", "music")], Path("d.parquet"))

    assert main(["select", "pool=a.jsonl,b.csv,c.csv,d.parquet", "scores=scores.csv", "n=4", "out=new/picks.csv"]) == 0

    with Path("new/picks.csv").open() as file:
        found = [(row["text"], float(row["pick_score"])) for row in csv.DictReader(file)]
    assert found == [("loud jazz", 4 + 1), ("will it RAIN?", 3), ("play jazz", 4 / 2)]
    assert {path.name for path in Path("new").iterdir()} == {"picks.csv", "picks.html"}
    printed = capsys.readouterr().out
    assert printed.startswith("Picked 3 of 5 rows into")
    assert "Fewer picks than the 4 asked for" in printed


def test_duplicates_are_skipped_and_counted_unless_allowed():
    pool = ["play jazz", "Play  JAZZ!", "jazz play", "jazz one", "jazz two", "jazz three"]
    write("pool.jsonl", *((text, "music") for text in pool))
    write("train.jsonl", ("Jazz one.", "other"))
    write("valid.jsonl", ("jazz two", "music"))
    Path("test.txt").write_text("jazz three\n")
    known = {"train": "train.jsonl", "valid": "valid.jsonl", "test": "test.txt"}

    result, picks = select(**known)
    assert texts(picks) == ["play jazz", "jazz play"]
    assert result.duplicates == 4
    assert "training, validation or test rows: 3." in str(result)
    assert "earlier pool rows: 1." in str(result)
    assert texts(select(**known, skip_duplicates=False)[1]) == pool


def test_the_users_fields_pass_through_even_when_named_like_ours():
    row = {"text": "jazz", "intent": "music", "slots": [{"type": "genre", "start": 0, "end": 4}]}
    row |= {"score": "A", "pick_score": "mine", "meta": {"id": [7]}}
    write("pool.jsonl", row)
    added = {"pick2_rank": 1, "pick2_score": 4, "pick2_words": [{"word": "jazz", "score": 4}]}
    added |= {"pick2_count": 1, "pick2_reason": "It has words that mislead the model on rows of music: “jazz”."}
    assert select()[1] == [row | added]


def test_the_errors_beside_an_explains_scores_are_given_as_reasons():
    Path("scores.csv").rename("word_scores.csv")
    error = Attributed(0, "Jazz", "music", "weather", (AttributedWord(0, 4, -3, 1),), 0, 32)
    write_attributions([error], Path("attributions.jsonl"))
    write("pool.jsonl", ("some jazz", "music"))
    assert select(scores="word_scores.csv")[1][0]["pick_errors"] == [{"row": 1, "text": "Jazz", "predicted": "weather"}]


def test_a_spreadsheet_gets_the_reasons_in_words_and_a_training_file_nothing_but_the_rows():
    Path("scores.csv").rename("word_scores.csv")
    errors = [Attributed(row, "Jazz", "music", "weather", (AttributedWord(0, 4, -3, 1),), 0, 32) for row in (0, 6)]
    write_attributions(errors, Path("attributions.jsonl"))
    write("pool.jsonl", {"text": "=loud jazz", "intent": "music", "sender_id": "ann"})
    for out in ("picks.csv", "picks.yml"):
        api.select(pool="pool.jsonl", scores="word_scores.csv", n=1, out=out)
    fields = "rank", "score", "reason", "count", "words", "errors"
    reason = "It has words that mislead the model on rows of music: “jazz”, “loud”."
    words, behind = "jazz (4), loud (1)", "row 1, taken for weather: Jazz | row 7, taken for weather: Jazz"
    assert list(csv.reader(Path("picks.csv").read_text().splitlines())) == [
        ["text", "intent", "sender_id", *(f"pick_{name}" for name in fields)],
        ["'=loud jazz", "music", "ann", "1", "5.0", reason, "1", words, behind],
    ]
    assert Path("picks.yml").read_text().splitlines()[2:] == ["- intent: music", "  examples: |", "    - =loud jazz"]


def test_texts_without_spaces_are_picked_by_their_characters():
    Path("scores.csv").write_text("word,label,score\n雨,weather,2\n", encoding="utf-8")
    write("pool.jsonl", ("播放音乐", "weather"), ("明日は雨ですか", "weather"), ("明日は雨ですか。", "weather"))
    assert [row.text for row in select()[0].picks] == ["明日は雨ですか"]


def test_scores_of_domains_go_by_the_pools_domains():
    write("pool.jsonl", {"text": "rain", "intent": "ask", "domain": "weather"})
    assert texts(select()[1]) == ["rain"]
    assert select(target="intent")[1] == []


def test_rows_that_cannot_be_picked_are_reported():
    write("pool.jsonl", ("jazz", "song"), ("jazz now",), (" ", "music"), ("jazz now", "Music"))
    result, picks = select()
    assert [(row["text"], row["intent"]) for row in picks] == [("jazz now", "music")]
    assert "no word scores cannot be picked: song (1)." in str(result)
    assert "checkpoint= would let a model guess it: 2." in str(result)


def test_a_strategy_takes_its_own_settings():
    write("pool.jsonl", ("jazz", "music"), ("rain rain", "weather"))
    assert texts(select(selection="greedy", n=1)[1]) == ["jazz"]
    assert texts(select(selection={"name": "greedy", "count_repeats": "true"}, n=1)[1]) == ["rain rain"]
    assert texts(select(selection="all", n=None, scores=None)[1]) == ["jazz", "rain rain"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"out": "pool.jsonl"}, "also an input"),
        ({"out": "scores.csv"}, "also an input"),
        ({"out": "bare.jsonl", "test": "bare.jsonl"}, "also an input"),
        ({"pool": "bare.jsonl"}, "Give checkpoint="),
        ({"pool": "pool.jsonl,broken.jsonl"}, "broken.jsonl, line 2"),
        ({"scores": None}, "give train=FILES"),
        ({"scores": None, "selection": "greedy"}, "needs word scores"),
        ({"scores": "missing.csv"}, "missing.csv"),
        ({"n": None}, "needs n="),
        ({"selection": "margin"}, "needs a model"),
        ({"selection": "gredy"}, "did you mean greedy"),
        ({"selection": {"count_repeats": True}}, "no setting selection.count_repeats"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(arguments, message):
    write("pool.jsonl", ("jazz", "music"))
    write("bare.jsonl", ("jazz",))
    Path("broken.jsonl").write_text('{"text": "jazz"}\n{"text"\n')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(UserError, match=message):
        select(**arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_other_processes_give_the_same_picks_and_none_imports_torch():
    write("a.jsonl", ("play jazz", "music"), ("rain", "weather"))
    write("b.jsonl", ("Play jazz", "music"), ("loud jazz", "music"), ("loud", "music"))
    write("train.jsonl", ("LOUD", "music"))
    words = "select pool=a.jsonl,b.jsonl train=train.jsonl scores=scores.csv n=9 out=far.jsonl launcher=joblib"
    code = "import sys; from nlusift.cli.main import main; sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, *words.split()], check=True)

    assert texts(select(pool="a.jsonl,b.jsonl", train="train.jsonl")[1]) == ["loud jazz", "rain", "play jazz"]
    assert Path("far.jsonl").read_text() == Path("picks.jsonl").read_text()


def test_a_model_guesses_the_pools_labels_and_its_errors_give_the_reasons():
    import tiny
    import torch

    from nlusift.models import checkpoint

    torch.manual_seed(0)
    settings = tiny.settings("slot_gated")
    model = settings.build(tiny.rows(40)).eval()
    checkpoint.save(model, settings, Path("model"))
    valid = tiny.rows(30, seed=1)
    write_utterances(valid, Path("valid.jsonl"))
    unlabelled = sorted({f"{row.text} uma" for row in valid})
    write("pool.jsonl", *((text,) for text in unlabelled), ("play jazz please", "brand new"), ("wake noon now", "wake"))
    guesses = {row.text: row.intent for row in model.predict(unlabelled + [row.text for row in valid])}

    result, picks = select(scores=None, checkpoint="model", selection="margin", n=99, runtime=tiny.QUIET)
    marked = {row["text"]: row["pick_predicted"] for row in picks if "intent" not in row}
    assert marked == {text: guesses[text] for text in unlabelled}
    assert {row["intent"] for row in picks if "intent" in row} == {"brand new", "wake"}
    assert "does not know can still be picked: brand new (1)" in str(result)

    write_utterances([Utterance(f"{row.text} uma", row.intent) for row in valid], Path("pool.jsonl"))
    _, picks = select(
        scores=None, checkpoint="model", valid="valid.jsonl", selection="diversity", n=3, runtime=tiny.QUIET
    )
    assert len(picks) == 3
    for row in picks:
        assert row["pick_errors"]
        for error in row["pick_errors"]:
            gold = valid[error["row"] - 1]
            assert (gold.text, gold.intent) == (error["text"], row["intent"])
            assert error["predicted"] == guesses[gold.text] != gold.intent
