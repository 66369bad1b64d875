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
