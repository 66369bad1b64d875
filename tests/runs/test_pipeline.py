"""Real runs, on rows small enough to take a second."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import tiny

from nlusift import api
from nlusift.data.corpora.files import FilesSettings
from nlusift.data.formats import read_csv, read_utterances, write_utterances
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.runs.provenance import versions

SMALL = ["model=slot_gated", "model.embedding_size=16", "model.hidden_size=16", "model.steps=60", "tracking=none"]
FILES = ["dataset=files", *(f"dataset.{part}={part}.jsonl" for part in ("train", "valid", "test"))]
PICKING = ["dataset.pool=pool.jsonl", "selection=diversity", "selection.n=5"]
PHASE2 = ["sparsity.phase2.steps=40", "sparsity.lam=0.1"]


@pytest.fixture(autouse=True)
def files(workspace):
    # Validation calls waking `stir`, which training never does, so the base model errs; the pool knows the word.
    def stirred(rows):
        return [replace(row, text=row.text.replace("wake", "stir").replace("noon", "jazz")) for row in rows]

    write_utterances(tiny.rows(120), Path("train.jsonl"))
    write_utterances(stirred(tiny.rows(30, seed=1)), Path("valid.jsonl"))
    write_utterances(tiny.rows(30, seed=2), Path("test.jsonl"))
    write_utterances(stirred(tiny.rows(80, seed=3)), Path("pool.jsonl"))


def weights(run):
    return (run.folder / "model/model.safetensors").read_bytes()


def stages(name):
    return list(Path("outputs/store").glob(f"{name}-*"))


def test_changing_the_test_labels_changes_no_pick_and_no_weight():
    before = api.run(*FILES, *SMALL, *PICKING, "out=a", "store=one")
    write_utterances([replace(row, intent="play", slots=()) for row in tiny.rows(30, seed=2)], Path("test.jsonl"))
    after = api.run(*FILES, *SMALL, *PICKING, "out=b", "store=another")
    picks = read_utterances("a/picks.jsonl")
    assert len(picks) == 5
    assert "stir" in picks[0].text
    assert picks == read_utterances("b/picks.jsonl")
    assert weights(before) == weights(after)
    assert before.record.metrics != after.record.metrics


def test_a_seeds_arms_share_one_base_model_and_one_attribution():
    report = api.run(
        "-m", *FILES, *SMALL, "dataset.pool=pool.jsonl", "selection=none,greedy,diversity", "selection.n=5"
    )
    assert not report.failed
    assert [len(stages(name)) for name in ("fit", "attribute", "retrain")] == [1, 1, 2]


def test_a_record_from_the_store_names_the_machine_and_the_code_that_computed_it(monkeypatch):
    first = api.run(*FILES, *SMALL, "runtime.threads=1", "out=a").record
    monkeypatch.setattr("nlusift.runs.provenance._cpu", lambda: "another processor")
    monkeypatch.setitem(versions(), "commit", "a later commit")
    again = api.run(*FILES, *SMALL, "runtime.threads=2", "out=b").record
    assert (again.hardware, again.versions) == (first.hardware, first.versions)
    assert again.hardware["threads"] == 1


def test_data_edited_in_place_is_never_answered_from_the_store():
    before = weights(api.run(*FILES, *SMALL, *PICKING))
    write_utterances([replace(row, extra={"note": "new"}) for row in read_utterances("pool.jsonl")], Path("pool.jsonl"))
    run = api.run(*FILES, *SMALL, *PICKING)
    assert {pick.extra["note"] for pick in read_utterances(run.folder / "picks.jsonl")} == {"new"}
    write_utterances(tiny.rows(120, seed=9), Path("train.jsonl"))
    assert weights(api.run(*FILES, *SMALL, *PICKING)) != before


def test_without_validation_errors_nothing_is_picked_and_the_record_says_so():
    write_utterances(tiny.rows(120)[:20], Path("valid.jsonl"))
    run = api.run(*FILES, *SMALL, *PICKING)
    assert run.record.details["selection"]["picked"] == 0
    assert any("no validation errors" in note for note in run.record.notes)


def test_twenty_rows_with_a_class_of_one_and_awkward_labels_train(tmp_path):
    names = {"play": "yes", "pause": "no", "forecast": "007", "wake": "7"}
    rows = [replace(row, intent=names[row.intent]) for row in tiny.rows(19)] + [Utterance("NA", "ask help", "clock")]
    write_utterances(rows, Path("few.csv"))
    encoder = tiny.encoder(tmp_path / "encoder")
    model = ["model=distilbert", f"model.encoder={encoder}", "model.epochs=2"]
    run = api.run("dataset=files", "dataset.train=few.csv", *model, "tracking=none")
    config = json.loads((run.folder / "model/config.json").read_bytes())
    assert sorted(config["label2id"]) == ["007", "7", "ask help", "no", "yes"]


def test_a_pool_label_that_the_base_set_lacks_is_learnt_when_its_rows_are_added():
    write_utterances([Utterance("hello there", "greet")], Path("pool.jsonl"))
    run = api.run(*FILES, *SMALL, "dataset.pool=pool.jsonl", "selection=all")
    assert "greet" in json.loads((run.folder / "model/nlusift.json").read_bytes())["labels"]["intents"]


def test_a_pruned_model_is_smaller_and_its_vocabulary_is_a_ranked_file():
    whole, pruned = api.run(*FILES, *SMALL), api.run(*FILES, *SMALL, "sparsity=sparse_emb", *PHASE2)
    ranked = read_csv(pruned.folder / "vocabulary.csv")
    useful = ranked.filter(ranked["useful"] == "true")["word"].to_list()
    assert pruned.record.useful_vocab == len(useful) / len(ranked) < 1
    assert sorted(useful) == json.loads((pruned.folder / "model/vocabulary.json").read_bytes())
    assert len(weights(whole)) - len(weights(pruned)) == pytest.approx((len(ranked) - len(useful)) * 16 * 4, abs=32)
    assert {"lambda", "tau", "pseudo_words_left"} <= pruned.record.details["sparsity"].keys()


def test_sanitisation_writes_a_training_set_that_can_be_trained_on():
    run = api.run(*FILES, *SMALL, "sparsity=sanitize", *PHASE2)
    rows = read_utterances(run.folder / "sanitized.jsonl")
    held = {row.text for row in read_utterances("valid.jsonl,test.jsonl")}
    assert [row.extra["original_text"] for row in rows] == [row.text for row in tiny.rows(120) if row.text not in held]
    again = api.run(FILES[0], f"dataset.train={run.folder}/sanitized.jsonl", *FILES[2:], *SMALL)
    assert weights(again) == weights(run)


@pytest.mark.parametrize(
    "method",
    [
        ["sparsity=sparse_emb_paper", *PHASE2],
        ["sparsity=sparse_emb", "sparsity.phase2.solver=smoothed", *PHASE2],
        ["sparsity=compress", "sparsity.size=16"],
        ["sparsity=frequency", "sparsity.size=16"],
        ["sparsity=unknown_vector"],
        ["sparsity=robust"],
        ["dataset.pool=pool.jsonl", "selection=guarded", "selection.n=5"],
    ],
    ids=" ".join,
)
def test_a_method_gives_the_same_weights_from_an_empty_store_on_this_machines_device(method):
    first, again = (api.run(*FILES, *SMALL, *method, f"out={name}", f"store={name}-store") for name in "ab")
    assert weights(first) == weights(again)
    assert first.record.metrics["test"]["intent_acc"] > 0.9


def test_a_pool_mined_from_simulated_traffic_gives_picks_and_defect_rates():
    run = api.run(
        "dataset=demo", "dataset.pool=traffic", *SMALL, "model.epochs=6", "selection=random", "selection.n=10"
    )
    assert run.record.details["selection"]["picked"] == 10
    assert 0 < run.record.metrics["traffic"]["defect_rate"] < 1


def test_predict_gives_a_row_for_each_row_and_keeps_the_users_fields():
    run = api.run(*FILES, *SMALL)
    Path("new.csv").write_text("text,confidence\nplay jazz,high\nplay jazz,low\n=1+1,none\n")
    api.predict(checkpoint=run.folder, input="new.csv", out="new.jsonl")
    rows = read_utterances("new.jsonl")
    assert [(row.text, row.extra["input_confidence"]) for row in rows] == [
        ("play jazz", "high"),
        ("play jazz", "low"),
        ("=1+1", "none"),
    ]
    assert rows[0].intent == "play"
    assert 0.5 < rows[0].extra["confidence"] <= 1
    with pytest.raises(UserError, match="also an input"):
        api.predict(checkpoint=run.folder, input="new.csv", out="new.csv")


def test_files_that_mark_no_slots_neither_teach_nor_score_their_absence():
    for part in ("valid", "test", "pool"):
        write_utterances([replace(row, slots=()) for row in read_utterances(f"{part}.jsonl")], Path(f"{part}.jsonl"))
    run = api.run(*FILES, *SMALL, "dataset.pool=pool.jsonl", "selection=random", "selection.n=5")
    assert list(run.record.metrics["test"]) == list(run.record.valid_metrics) == ["intent_acc", "ece"]
    assert sum(bool(pick.slots) for pick in read_utterances(run.folder / "picks.jsonl")) >= 3
    assert any("model-labelled" in note for note in run.record.notes)


def test_a_sweep_reads_its_files_once_and_still_gives_each_seed_its_own_base_set(monkeypatch):
    loads, load = [], FilesSettings.load
    monkeypatch.setattr(FilesSettings, "load", lambda settings: loads.append(settings) or load(settings))
    report = api.run("-m", *FILES, *SMALL, "model.epochs=1", "split.size=40,60", "seed=0,1")
    assert len(loads) == 1
    assert len({run.record.data_hashes["base"] for run in report.runs.finished}) == 4
