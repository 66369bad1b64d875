"""The groups trainer, callbacks and logger, and ckpt_path, in real fits of a second each."""

import importlib
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import tiny

from nlusift import api
from nlusift.data.formats import write_utterances
from nlusift.errors import UserError

RUN = [
    *("dataset=files", *(f"dataset.{part}={part}.jsonl" for part in ("train", "valid", "test"))),
    *("model=slot_gated", "model.embedding_size=8", "model.hidden_size=8", "model.epochs=3", "tracking=none"),
]
CALLBACK = """
from pytorch_lightning import Callback

class StopAfter(Callback):
    def __init__(self, epochs):
        self.epochs = epochs

    def on_train_epoch_end(self, trainer, module):
        trainer.should_stop = trainer.current_epoch + 1 >= self.epochs + {extra}
"""


@pytest.fixture(autouse=True)
def files(workspace):
    for seed, (part, rows) in enumerate({"train": 120, "valid": 30, "test": 30}.items()):
        write_utterances(tiny.rows(rows, seed=seed), Path(f"{part}.jsonl"))


def weights(run):
    return (run.folder / "model/model.safetensors").read_bytes()


def losses(run, version=0):
    return pl.read_csv(run.folder / f"logs/fit/version_{version}/metrics.csv")["train/loss"].drop_nulls().to_list()


def test_only_trainer_settings_that_change_the_result_make_another_experiment():
    plain = api.run(*RUN)
    watched = api.run(*RUN, "trainer=cpu", "trainer.log_every_n_steps=1")
    assert (watched.folder, watched.record.from_store) == (plain.folder, ["fit", "evaluate"])
    assert "came from the store" in str(watched) and "store" not in str(plain)
    accumulated = api.run(*RUN, "trainer.accumulate_grad_batches=2")
    assert accumulated.folder != plain.folder
    assert weights(accumulated) != weights(plain)


def test_a_run_that_is_all_in_the_store_never_imports_torch():
    words = [*RUN, "trainer.accumulate_grad_batches=2", "callbacks=early_stopping"]
    api.run(*words)
    script = "import sys; from nlusift import api; api.run(*sys.argv[1:]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, *words], check=True)


def test_a_logger_gets_the_same_curve_live_and_from_the_store():
    live, stored = api.run(*RUN, "logger=csv", "out=a"), api.run(*RUN, "logger=csv", "out=b")
    assert "fit" in stored.record.from_store
    assert len(losses(live)) == 3
    assert losses(stored) == pytest.approx(losses(live))


def test_a_callback_of_ones_own_runs_and_an_edit_to_it_trains_again(workspace, monkeypatch):
    monkeypatch.syspath_prepend(workspace)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    words = [*RUN, "logger=csv", "+callbacks.stop._target_=stopping.StopAfter", "+callbacks.stop.epochs=1"]
    for extra in (0, 1):
        Path("stopping.py").write_text(CALLBACK.format(extra=extra))
        monkeypatch.delitem(sys.modules, "stopping", raising=False)
        importlib.invalidate_caches()
        assert len(losses(api.run(*words))) == 1 + extra


def test_a_fit_goes_on_from_a_checkpoint_that_a_callback_saved():
    saving = ["callbacks=[early_stopping,model_checkpoint]", "callbacks.model_checkpoint.save_top_k=-1"]
    whole = api.run(*RUN, *saving, "logger=csv", "out=whole")
    (first,) = whole.folder.glob("checkpoints/fit/epoch=0*.ckpt")
    resumed = api.run(*RUN, "logger=csv", f"ckpt_path={first}", "out=resumed")
    assert losses(resumed) == pytest.approx(losses(whole)[1:], rel=1e-4)
    with pytest.raises(UserError, match="also an input"):
        api.run(*RUN, f"ckpt_path={first}", "out=whole")


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ("trainer.max_epoch=2", "did you mean trainer.max_epochs?"),
        ("callbacks.early_stopping.patience=2", "early_stopping has no _target_"),
        ("callbacks=early_stopping callbacks.early_stopping.patients=2", "unexpected keyword argument 'patients'"),
        ("callbacks=early_stopping callbacks.early_stopping.monitor=val_loss", "val_loss.*valid/intent_acc"),
        ("ckpt_path=absent.ckpt", "ckpt_path=absent.ckpt is not allowed"),
    ],
)
def test_a_mistake_is_named(words, sentence):
    with pytest.raises(UserError, match=sentence):
        api.run(*RUN, *words.split())


def test_a_model_that_lightning_does_not_train_refuses_its_settings():
    with pytest.raises(UserError, match="not trained by Lightning"):
        api.run("model=frozen", "trainer.max_epochs=2")
