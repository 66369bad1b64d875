"""Seeded losses and picks, which a change of structure must leave as they are.

The fits are a dozen steps long, so that rounding on another CPU cannot grow past the tolerance. After a change that
is meant to alter a result, run `NLUSIFT_PIN=1 pytest tests/pinned`, and raise the stage's version.
"""

import json
import os
from pathlib import Path

import pytest
import tiny

from nlusift import api
from nlusift.config.compose import Composer, build
from nlusift.sparsity.settings import SparsitySettings
from nlusift.sparsity.task import Task
from nlusift.training.fit import fit

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
TRAIN, VALID = tiny.rows(50), tiny.rows(20, seed=1)
SHORT = {"epochs": 2, "warmup": 0.4}
PHASE2 = {"sparsity.lam": "0.01", "sparsity.phase2.steps": "8", "sparsity.phase2.epochs": "1"}
SPARSITY = {
    "sparse_emb": PHASE2,
    "sparse_emb_paper": PHASE2,
    "sanitize": PHASE2,
    "no_penalty": {"sparsity.phase2.steps": "8"},
    "frequency": {"sparsity.size": "10"},
    "compress": {"sparsity.size": "16"},
    "robust": {},
    "word_dropout": {},
    "unknown_vector": {},
}


def pinned(kind, name, found):
    path = HERE / f"{kind}.json"
    values = json.loads(path.read_bytes()) if path.exists() else {}
    if os.environ.get("NLUSIFT_PIN"):
        values[name] = found
        path.write_text("{\n" + ",\n".join(f' "{key}": {json.dumps(values[key])}' for key in sorted(values)) + "\n}\n")
    return values[name]


def losses(curve):
    return [round(epoch["loss"], 5) for epoch in curve]


@pytest.mark.parametrize("model", tiny.MODELS)
def test_a_models_losses(model, tmp_path):
    name, changes = tiny.MODELS[model]
    settings = tiny.settings(name, tmp_path, **SHORT, **changes)
    found = losses(fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, 0, runtime=tiny.QUIET)[1])
    assert found == pytest.approx(pinned("losses", model, found), rel=5e-4)


@pytest.mark.parametrize("method", SPARSITY)
def test_a_sparsity_methods_losses(method):
    found = []

    def noting_fit(name, inputs, build, rows, schedule, recipe=None):
        network, curve = fit(build, rows, VALID, schedule, 0, recipe=recipe, runtime=tiny.QUIET)
        found.extend(losses(curve))
        return network

    model = tiny.settings("slot_gated", **SHORT)
    task = Task(noting_fit("", {}, lambda: model.build(TRAIN), TRAIN, model), TRAIN, VALID, noting_fit)
    build(Composer().compose({"sparsity": method, **SPARSITY[method]}), "sparsity", SparsitySettings).apply(task)
    assert len(found) > SHORT["epochs"]
    assert found == pytest.approx(pinned("losses", method, found), rel=2e-3)


@pytest.mark.parametrize("strategy", ["random", "margin", "greedy", "diversity", "guarded"])
def test_a_strategys_picks(strategy, tmp_path):
    picks = api.select(
        checkpoint=HERE.parent / "runs/format_v1",
        valid=EXAMPLES / "valid.csv",
        pool=EXAMPLES / "logged.csv",
        selection=strategy,
        n=6,
        seed=3,
        out=tmp_path / "picks.jsonl",
    ).picks
    found = [pick.text for pick in picks]
    assert found == pinned("picks", strategy, found)
