import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiny

from nlusift import api
from nlusift.cli.main import main
from nlusift.data.formats import write_utterances
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.export.judging import Judge
from nlusift.export.material import material_of
from nlusift.export.threshold import matched
from nlusift.models import checkpoint
from nlusift.models.labels import Labels
from nlusift.training.train import train_model

MANUAL = Path(__file__).parents[2] / "docs" / "export.md"
TEST = tiny.rows(50, seed=3)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    settings = tiny.settings("sentence", folder / "encoder")
    checkpoint.save(train_model(settings, tiny.rows(120), (), 0, runtime=tiny.QUIET)[0], settings, folder / "teacher")
    write_utterances(tiny.rows(120), folder / "train.jsonl")
    write_utterances([Utterance(row.text) for row in tiny.rows(900, seed=1)], folder / "pool.jsonl")
    write_utterances(tiny.rows(200, seed=2), folder / "valid.jsonl")
    return folder


def export(files, out, *roles, **settings):
    named = {role: files / f"{role}.jsonl" for role in roles}
    return api.export(checkpoint=files / "teacher", out=out, runtime=tiny.QUIET, **named, **settings)


@pytest.fixture(scope="module")
def shipped(files):
    return export(files, files / "shipped", "train", "pool", "valid", steps=60, max_loss=0.3)


def test_a_loss_that_is_allowed_buys_fewer_layers(files, shipped):
    assert "1 layer, distilled" in shipped.summary.title and shipped.loss <= 0.3
    assert "validation rows that were not distilled on" in shipped.summary.markdown()
    answers = checkpoint.load(shipped.out, tiny.QUIET).predict([row.text for row in TEST])
    assert sum((a.intent, a.slots) == (row.intent, row.slots) for a, row in zip(answers, TEST, strict=True)) >= 30


def test_an_unlabelled_pool_shows_up_a_bad_student_and_the_layers_stay(files, tmp_path, monkeypatch):
    def spoil(student, *_):
        for weight in student.hf_model.encoder.parameters():
            weight.detach().normal_()

    monkeypatch.setattr("nlusift.export.search.distil", spoil)
    result = export(files, tmp_path, "train", "pool", steps=1)
    assert "all layers" in result.summary.title and result.loss <= 0.01
    assert "Estimated loss" in result.summary.markdown() and "1 layer, distilled" in result.summary.markdown()


def test_with_too_few_rows_nothing_is_dropped_and_it_says_so(files, tmp_path):
    result = export(files, tmp_path, max_loss=0.5)
    assert "all layers, whole vocabulary, int8" in result.summary.title and result.loss is None
    assert result.summary.notes[0].startswith("Too few rows to judge")


def test_no_judging_row_is_distilled_on():
    train, pool = tiny.rows(50), [replace(row, intent=None) for row in tiny.rows(400, seed=1)]
    for valid in ([], tiny.rows(300, seed=2)):
        material = material_of(Labels.of(train), train, pool, valid)
        assert material.judging and material.labelled == bool(valid)
        assert not {row.text for row in material.judging} & set(material.texts)


def test_a_pools_labels_judge_despite_a_new_intent_but_a_models_guesses_do_not():
    train, pool = tiny.rows(50), tiny.rows(400, seed=1)
    with_new = [replace(row, intent="new") if at % 40 == 0 else row for at, row in enumerate(pool)]
    material = material_of(Labels.of(train), train, with_new, [])
    assert material.labelled and "new" not in {row.intent for row in material.judging}
    guessed = [replace(row, extra={"confidence": 0.9}) for row in pool]
    assert not material_of(Labels.of(train), train, guessed, []).labelled


def test_slots_are_judged_where_the_labelled_rows_mark_none(files):
    teacher = checkpoint.load(files / "teacher", tiny.QUIET)
    judge = Judge(teacher, [Utterance(row.text, row.intent) for row in TEST], labelled=True)
    loss = judge.loss(teacher, [replace(answer, slots=()) for answer in judge.answers], distilled=True)
    assert (loss.intents, loss.slots) == (0, pytest.approx(0.7))


def test_a_students_threshold_rejects_as_many_texts_as_its_teachers():
    teachers = np.linspace(0, 1, 101)
    students = 0.5 + teachers / 2
    assert (students < matched(0.305, teachers, students)).sum() == (teachers < 0.305).sum()


def test_an_export_names_characters_that_it_cannot_read(shipped, caplog):
    checkpoint.load(shipped.out, tiny.QUIET).predict(["play jazz", "play 包裹"])
    assert len(caplog.messages) == 1 and caplog.messages[0].startswith("1 of the texts hold characters")


def test_the_manuals_snippet_and_predict_run_without_torch_and_agree(files, shipped):
    snippet = re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    bar = "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', {}]))\n"
    ours = "from nlusift.cli.main import main; main(['predict', 'checkpoint=shipped', 'text=wake me at noon'])"
    scripts = bar.format("'nlusift'") + snippet, bar.format("") + ours
    runs = [
        subprocess.run([sys.executable, "-c", each], cwd=files, capture_output=True, check=True) for each in scripts
    ]
    plain, answer = (json.loads(run.stdout) for run in runs)
    assert (plain["intent"], plain["out_of_scope"]) == (answer["intent"], answer["out_of_scope"])
    assert plain["confidence"] == pytest.approx(answer["confidence"], abs=1e-5)


def test_what_cannot_be_exported_or_overwritten_is_refused(files, shipped, tmp_path, capsys):
    assert main(["export", f"checkpoint={shipped.out}", f"out={tmp_path}"]) == 2
    assert "an export already" in capsys.readouterr().err
    with pytest.raises(UserError, match=r"nothing was written"):
        export(files, files / "teacher")
    with pytest.raises(UserError, match="layers=3 is more than the 2"):
        export(files, tmp_path, "train", layers=3)


def test_a_recurrent_models_run_brings_its_own_files(files, workspace):
    named = [f"dataset.{role}={files / role}.jsonl" for role in ("train", "valid")]
    run = api.run("dataset=files", *named, "model=slot_gated", "model.epochs=2", "runtime.threads=1", "tracking=none")
    result = api.export(checkpoint=run.folder, out="small", max_loss=0.05)
    assert result.loss <= 0.05 and "validation rows" in result.summary.markdown()
    assert not api.compare(run.folder, "small", gold=files / "valid.jsonl", max_drop=0.05).failed


def test_a_pools_copies_of_the_runs_test_rows_are_left_out(files, workspace, monkeypatch):
    write_utterances(TEST, workspace / "test.jsonl")
    write_utterances([Utterance(row.text) for row in (*TEST, Utterance("a logged request"))], workspace / "logs.jsonl")
    words = f"dataset.train={files}/train.jsonl", "dataset.test=test.jsonl", "model=slot_gated", "model.epochs=1"
    run = api.run("dataset=files", *words, "tracking=none")

    def stop(labels, train, pool, valid):
        raise UserError(",".join(row.text for row in pool))

    monkeypatch.setattr("nlusift.export.material.material_of", stop)
    with pytest.raises(UserError, match=r"^a logged request$"):
        api.export(checkpoint=run.folder, pool="logs.jsonl", out="small")


def test_predict_keeps_a_domain_that_the_model_does_not_replace(shipped, tmp_path):
    write_utterances([Utterance("play jazz", "play", "music")], tmp_path / "in.jsonl")
    (row,) = api.predict(checkpoint=shipped.out, input=tmp_path / "in.jsonl").rows
    assert (row.domain, row.extra["input_domain"]) == (None, "music")
