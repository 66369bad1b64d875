"""`select` gives the very rows whose gain a run measures, and a run never takes a guess for a label."""

from dataclasses import replace
from pathlib import Path

import pytest
import tiny

from nlusift import api
from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

FILES = {role: f"{role}.jsonl" for role in ("train", "valid", "test", "pool")}
TRAIN = tiny.rows(40)
POOL = [Utterance(f"{row.text} w{at % 50}", row.intent) for at, row in enumerate(tiny.rows(80, seed=3))]


@pytest.fixture(autouse=True)
def files(workspace):
    for role, rows in {"train": TRAIN, "valid": tiny.rows(8, seed=1), "test": tiny.rows(8, seed=2)}.items():
        write_utterances([replace(row, domain=None) for row in rows], Path(FILES[role]))


def run(pool, *words):
    write_utterances(pool, Path(FILES["pool"]))
    dataset = [f"dataset.{role}={file}" for role, file in FILES.items()]
    quick = ["model=slot_gated", "model.epochs=8", "model.lr=0.02", "tracking=none", "selection.n=12"]
    return api.run("dataset=files", *dataset, *quick, *words).record


def test_both_give_the_same_rows_slots_and_reasons():
    pool = [Utterance(TRAIN[0].text, TRAIN[0].intent), POOL[5], *POOL, replace(POOL[5], intent=POOL[5].intent.title())]
    run(pool, "selection=none", "out=base")
    for strategy in ("random", "guarded"):
        record = run(pool, f"selection={strategy}", f"out={strategy}")
        api.select(**FILES, checkpoint="base", selection=strategy, n=12, out="picks.jsonl")
        assert Path("picks.jsonl").read_text() == Path(strategy, "picks.jsonl").read_text()
        assert any(row.slots for row in read_utterances("picks.jsonl"))
        assert any("model-labelled" in note for note in record.notes)


def test_a_run_refuses_a_pool_without_labels_before_it_trains():
    with pytest.raises(UserError, match=r"no labels.*nlusift select"):
        run([Utterance(row.text, "nlu_fallback") for row in POOL], "selection=margin", "out=run")
    assert not list(Path().rglob("*.safetensors"))


def test_a_run_leaves_out_the_rows_without_a_label():
    record = run([*POOL[:5], *(Utterance(row.text) for row in POOL[5:])], "selection=margin", "out=run")
    assert {(row.text, row.intent) for row in read_utterances("run/picks.jsonl")} == {
        (row.text, row.intent) for row in POOL[:5]
    }
    assert any("left out: 75" in note for note in record.notes)


def test_select_trains_on_no_row_that_its_file_marks_for_testing(monkeypatch):
    marked = [
        Utterance(f"say {at}", f"intent{at % 2}", extra={"split": "test" if at > 5 else "train"}) for at in range(9)
    ]
    write_utterances([*marked, Utterance("Say 8!", "intent0")], Path("marked.jsonl"))
    write_utterances(POOL, Path(FILES["pool"]))

    def trained(choice, rows, *_):
        raise UserError(",".join(row.text for row in rows))

    monkeypatch.setattr("nlusift.api._evidence.trained", trained)
    with pytest.raises(UserError, match=r"^say 0,say 1,say 2,say 3,say 4,say 5$"):
        api.select(train="marked.jsonl", pool=FILES["pool"], n=3, out="picks.jsonl")


def test_no_row_that_a_pool_marks_for_testing_or_validation_is_picked():
    splits = ["train"] * 5 + ["test", "dev"] * 5
    pool = [replace(row, extra={"split": split}) for row, split in zip(POOL, splits, strict=False)]
    run([*pool, Utterance(POOL[5].text.upper(), POOL[5].intent)], "selection=random", "out=run")
    api.select(pool=FILES["pool"], selection="random", n=12, out="picks.jsonl")
    for picks in ("run/picks.jsonl", "picks.jsonl"):
        assert {row.text for row in read_utterances(picks)} == {row.text for row in POOL[:5]}


def test_the_store_tells_a_retraining_that_learns_the_validation_rows_from_one_that_does_not(tmp_path):
    write_utterances(POOL, Path(FILES["pool"]))
    words = ["dataset=files", *(f"dataset.{role}={FILES[role]}" for role in ("train", "test", "pool"))]
    words += ["model=sentence", f"model.encoder={tiny.encoder(tmp_path / 'encoder')}", "model.epochs=1"]
    words += ["selection=greedy", "selection.n=5", "tracking=none"]
    api.run(*words, "out=learnt")
    assert api.run(*words, "split.keep_valid=true", "out=kept").record.from_store == ["fit", "attribute", "select"]
