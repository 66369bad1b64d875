"""The module and the data module in a user's own `Trainer`, and training in two processes."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger

from nlusift.data.formats.records import record_of
from nlusift.errors import UserError
from nlusift.models import checkpoint
from nlusift.training.data import NluDataModule
from nlusift.training.fit import fit
from nlusift.training.module import NluModule

TRAIN, VALID, TEST = tiny.rows(160), tiny.rows(30, seed=1), tiny.rows(30, seed=2)
TEXTS = [row.text for row in TEST]


@pytest.mark.parametrize("name", ["sentence", "classifier", "slot_gated"])
def test_a_users_trainer_fits_scores_predicts_and_reloads(workspace, name):
    settings = tiny.settings(name, workspace / "encoder")
    torch.manual_seed(0)
    module, data = NluModule(settings.build(TRAIN), settings), NluDataModule(TRAIN, VALID, TEST, TEXTS)
    best = ModelCheckpoint(monitor="valid/intent_acc", mode="max")
    callbacks, logger = [best, EarlyStopping("valid/intent_acc", mode="max", patience=2)], CSVLogger("logs")
    trainer = Trainer(
        enable_progress_bar=False,
        max_epochs=30,
        accelerator="cpu",
        callbacks=callbacks,
        logger=logger,
        log_every_n_steps=5,
    )
    trainer.fit(module, data)
    assert trainer.current_epoch < 30
    assert trainer.validate(module, data)[0]["valid/intent_acc"] == 1
    assert trainer.test(module, data)[0]["test/intent_acc"] == 1
    (answers,) = trainer.predict(module, data)
    assert [row["intent"] for row in answers] == [row.intent for row in TEST]
    columns = next(csv.reader(Path(logger.log_dir, "metrics.csv").read_text().splitlines()))
    assert {"train/loss", "train/step_loss", "train/lr", "valid/intent_acc"} <= set(columns)

    loaded = NluModule.load_from_checkpoint(best.best_model_path)
    assert (
        Trainer(accelerator="cpu", logger=False).validate(loaded, data)[0]["valid/intent_acc"] == best.best_model_score
    )
    module.save("saved")
    assert list(map(record_of, checkpoint.load(Path("saved"), tiny.QUIET).predict(TEXTS))) == answers


def test_two_processes_take_the_steps_of_one(tmp_path):
    settings = tiny.settings("slot_gated", epochs=2, dropout=0, joint=False)

    def weights(**trainer):
        how = {"runtime": tiny.QUIET, "trainer": trainer, "scratch": tmp_path / str(len(trainer))}
        network, curve = fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, 0, **how)
        assert [epoch["epoch"] for epoch in curve] == [1, 2]
        return network.state_dict()

    torch.testing.assert_close(weights(strategy="ddp", devices=2), weights(), atol=2e-3, rtol=0)


def test_curves_are_told_while_the_fit_runs():
    settings, told = tiny.settings("slot_gated", epochs=4), []
    _, curve = fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, 0, runtime=tiny.QUIET, on_log=told.append)
    assert [row["step"] for row in told] == sorted(row["step"] for row in told)
    assert [row["loss"] for row in told if "epoch" in row] == [epoch["loss"] for epoch in curve]
    rates = [row["lr"] for row in told if "step_loss" in row]
    assert settings.lr > rates[0] > rates[-1] > 0


def test_the_manuals_example_runs(workspace):
    manual = (Path(__file__).parents[2] / "docs/lightning.md").read_text(encoding="utf-8")
    names = {}
    exec(manual.split("```python")[1].split("```")[0], names)
    assert names["scores"]["test/intent_acc"] > 0.5
    assert checkpoint.load(Path("outputs/mine"), tiny.QUIET).classes == names["best"].network.classes


def test_a_checkpoint_goes_on_only_with_its_own_model_and_labels(workspace):
    settings = tiny.settings("sentence", workspace / "encoder", epochs=2)

    def fitted(rows=TRAIN, model=settings, **how):
        return fit(lambda: model.build(rows), rows, (), model, 0, runtime=tiny.QUIET, **how)[0]

    keep = ModelCheckpoint("kept")
    first, last = fitted(callbacks=[keep]), Path(keep.best_model_path)
    assert fitted(ckpt_path=last).predict(TEXTS) == first.predict(TEXTS)
    renamed = [replace(row, intent=row.intent[::-1]) for row in TRAIN]
    for other in ({"rows": renamed}, {"model": tiny.settings("slot_gated")}):
        with pytest.raises(UserError, match="another model, or of other labels"):
            fitted(ckpt_path=last, **other)


@pytest.mark.parametrize("trainer", [{"strategy": "dpp"}, {"precision": 64}])
def test_trainer_settings_that_cannot_work_are_refused_plainly(trainer):
    settings = tiny.settings("slot_gated")
    with pytest.raises(UserError, match=next(iter(trainer))):
        fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, 0, runtime=tiny.QUIET, trainer=trainer)


def test_a_fit_stopped_early_is_calibrated_and_its_checkpoint_answers_alike_in_a_new_module(workspace):
    settings, data = tiny.settings("sentence", workspace / "encoder"), NluDataModule(TRAIN, VALID, TEST, TEXTS)
    module, fresh = (NluModule(settings.build(TRAIN), settings) for _ in range(2))
    stop = EarlyStopping("valid/intent_acc", mode="max", stopping_threshold=-1)
    trainer = Trainer(max_epochs=20, accelerator="cpu", callbacks=[stop], logger=False, enable_progress_bar=False)
    trainer.fit(module, data)
    assert trainer.current_epoch == 1
    assert module.network.head.threshold != fresh.network.head.threshold
    trainer.save_checkpoint("last.ckpt")
    assert trainer.predict(module, data) == trainer.predict(fresh, data, ckpt_path="last.ckpt")
