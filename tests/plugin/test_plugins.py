"""A plugin of each kind, from a copy of the package beside this file that is installed for the test."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nlusift import api
from nlusift.cli.main import main
from nlusift.data.formats import read_utterances
from nlusift.data.formats.registry import formats
from nlusift.errors import UserError

ENTRY_POINTS = """
[nlusift.configs]
acme = acme_nlu.conf
[nlusift.models]
word_counts = acme_nlu.model:WordCounts
[nlusift.formats]
arrows = acme_nlu.arrows:Arrows
"""
OWN = ("dataset=greetings", "model=word_counts", "tracking=none")
FILES = ("dataset=files", "dataset.train=train.arrows", "dataset.test=test.arrows", "model=word_counts")


def forget_imports():
    for name in [name for name in sys.modules if name.startswith("acme_nlu")]:
        del sys.modules[name]
    importlib.invalidate_caches()
    formats.cache_clear()


@pytest.fixture(autouse=True)
def site(workspace, monkeypatch):
    site = workspace / "site"
    shutil.copytree(Path(__file__).with_name("acme_nlu"), site / "acme_nlu")
    (info := site / "acme_nlu-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-nlu\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for part, names in {"train": "al bea cy di ed", "test": "kit lou", "pool": "jo maximilian anna"}.items():
        lines = (f"{word} {name} -> {word}\n" for name in names.split() for word in ("hello", "goodbye"))
        Path(f"{part}.arrows").write_text("".join(lines))
    forget_imports()
    yield site
    forget_imports()


def in_a_new_process(*words):
    """It fails if the command imports torch."""
    script = (
        "import sys; from nlusift.cli.main import main; code = main(); assert 'torch' not in sys.modules; exit(code)"
    )
    return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)


def texts(path):
    return [row.text for row in read_utterances(path)]


def test_a_model_and_a_dataset_work_in_a_sweep_and_in_the_commands_that_take_a_model():
    report = api.run("-m", *OWN, "model.smoothing=0.5,2", "seed=0,1")
    assert (
        report.summary.filter(metric="intent_acc").select("dataset", "mean", "seeds").rows()
        == [("greetings", 1, 2)] * 2
    )
    api.run(*OWN, "out=run")
    done = in_a_new_process("predict", "checkpoint=run", "input=test.arrows", "out=said.jsonl")
    assert done.returncode == 0, done.stderr
    assert [row.intent for row in read_utterances("said.jsonl")] == ["greet", "leave"] * 2
    assert len(api.select(checkpoint="run", pool="pool.arrows", selection="margin", n=2, out="a.csv").picks) == 2
    assert len(api.select(train="train.arrows", model="word_counts", pool="pool.arrows", n=2, out="b.csv").picks) == 2
    assert api.simulate(checkpoint="run", input="test.arrows", out="logs.jsonl").dialogues == 12
    with pytest.raises(UserError, match="cannot be explained"):
        api.explain(checkpoint="run", input="said.jsonl", out="why")


def test_a_strategy_gives_the_same_picks_in_run_and_in_select():
    run = api.run(*FILES, "dataset.pool=pool.arrows", "selection=longest", "selection.n=2", "tracking=none")
    api.select(pool="pool.arrows", selection="longest", n=2, out="picks.jsonl")
    assert texts(run.folder / "picks.jsonl") == texts("picks.jsonl") == ["goodbye maximilian", "hello maximilian"]


def test_a_sparsity_method_prunes_the_model():
    small = ["model=slot_gated", "model.epochs=1", "model.embedding_size=8", "model.hidden_size=8", "tracking=none"]
    run = api.run("dataset=greetings", *small, "sparsity=long_words", "sparsity.letters=6")
    kept = json.loads((run.folder / "model/vocabulary.json").read_text())
    assert sorted(kept) == ["dolores", "goodbye", "gustavo", "thanks"]
    assert run.record.useful_vocab == 4 / 11


def test_a_format_is_read_and_written_by_any_command():
    api.convert(input="*.arrows", out="all.csv")
    api.convert(input="all.csv", out="all.arrows")
    assert len(texts("all.arrows")) == 20
    assert api.evaluate(gold="all.arrows", predictions="all.csv").metrics["intent_acc"] == 1


def test_the_store_never_answers_for_another_class_or_for_edited_code(site):
    words = [*FILES, "dataset.pool=pool.arrows", "selection=longest", "selection.n=1", "tracking=none", "out=run"]
    first = api.run(*words).record
    assert first.code["selection"]["_target_"] == "acme_nlu.strategy.Longest"
    assert "select" in api.run(*words).record.from_store

    other = api.run(*words, "selection._target_=nlusift.selection.strategies.random.Random").record
    assert other.from_store == ["fit"]
    assert not other.experiment.agrees(first.experiment)

    source = site / "acme_nlu/strategy.py"
    source.write_text(source.read_text().replace("(-length", "(length"))
    forget_imports()
    assert api.run(*words).record.code["selection"]["_source_"] != first.code["selection"]["_source_"]
    assert texts("run/picks.jsonl") == ["hello jo"]


def test_without_entry_points_the_users_config_folder_serves_every_command(site):
    shutil.rmtree(site / "acme_nlu-1.0.dist-info")
    Path("pool.csv").write_text("text,intent\nhello jo,greet\nhello maximilian,greet\n")
    mine = ["--config-dir", "site/acme_nlu/conf"]
    assert main(["select", *mine, "pool=pool.csv", "selection=longest", "n=1", "out=picks.csv"]) == 0
    assert texts("picks.csv") == ["hello maximilian"]
    api.run(*mine, *OWN, "out=run")
    predict = ["predict", "checkpoint=run", "input=pool.csv", "out=said.csv"]
    assert "give --config-dir" in in_a_new_process(*predict).stderr
    assert in_a_new_process(*predict, *mine).returncode == 0


def test_a_saved_model_cannot_make_nlusift_import_anything(site):
    api.run(*OWN, "out=run")
    (site / "trap.py").write_text("open('sprung', 'w').close()\nclass WordCounts: pass\n")
    card = Path("run/model/nlusift.json")
    card.write_text(card.read_text().replace("acme_nlu.model.", "trap."))
    with pytest.raises(UserError, match="no installed plugin offers"):
        api.predict(checkpoint="run", input="test.arrows", out="said.csv")
    assert not Path("sprung").exists()


def test_a_plugins_import_error_is_shown(site):
    (site / "acme_nlu/strategy.py").write_text("import its_missing_dependency\n")
    with pytest.raises(UserError, match="No module named 'its_missing_dependency'"):
        api.run(*OWN, "selection=longest", "selection.n=1")
