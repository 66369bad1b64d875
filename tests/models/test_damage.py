"""Weights that are missing, stale or damaged never pass for good ones."""

import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file, save_file

from nlusift.errors import UserError
from nlusift.models import checkpoint
from nlusift.training.fit import Recipe, fit

TRAIN = tiny.rows(64)


def zero_a_stretch(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 2000] = bytes(2000)
    path.write_bytes(content)


def train(settings, **how):
    return fit(lambda: settings.build(TRAIN), TRAIN, TRAIN[:9], settings, 0, runtime=tiny.QUIET, **how)[0]


def interrupted(settings, scratch):
    steps = iter(range(20))

    def until_interrupted(batch):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return batch

    with pytest.raises(KeyboardInterrupt):
        train(settings, recipe=Recipe(augment=until_interrupted), scratch=scratch)
    return scratch / "epoch.ckpt"


@pytest.mark.parametrize("name", ["classifier", "ic_ner", "sentence"])
@pytest.mark.parametrize("lost", ["", "layer.1.output"], ids=["all", "some"])
def test_an_encoder_that_lacks_weights_is_refused(tmp_path, name, lost):
    settings, path = tiny.settings(name, tmp_path), tmp_path / "model.safetensors"
    save_file({f"other_{key}_" if lost in key else key: value for key, value in load_file(path).items()}, path)
    with pytest.raises(UserError, match=r"lacks \d+ of its encoder's \d+ weights"):
        settings.build(TRAIN)


def test_fine_tuning_a_classifier_starts_a_new_head(tmp_path):
    settings = tiny.settings("classifier", tmp_path)
    config = {"num_labels": 4, "problem_type": "multi_label_classification"}
    theirs = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path, **config)
    theirs.save_pretrained(tmp_path)
    ours = settings.build(TRAIN).hf_model
    assert ours.config.problem_type is None
    assert not torch.equal(ours.classifier.weight, theirs.classifier.weight)
    assert torch.equal(ours.bert.pooler.dense.weight, theirs.bert.pooler.dense.weight)


def test_a_damaged_resume_checkpoint_starts_the_fit_again(tmp_path, caplog):
    settings = tiny.settings("slot_gated", epochs=5)
    zero_a_stretch(interrupted(settings, tmp_path))
    torch.testing.assert_close(train(settings, scratch=tmp_path).state_dict(), train(settings).state_dict())
    assert "damaged" in caplog.text


def test_under_slurm_a_checkpoint_in_the_working_folder_is_not_loaded(workspace, monkeypatch):
    settings = tiny.settings("slot_gated", epochs=5)
    expected = train(settings).state_dict()
    interrupted(settings.model_copy(update={"lr": 0.3}), workspace).rename("hpc_ckpt_1.ckpt")
    monkeypatch.setenv("SLURM_NTASKS", "1")
    monkeypatch.setenv("SLURM_JOB_NAME", "job")
    torch.testing.assert_close(train(settings).state_dict(), expected)


def test_a_saved_model_with_overwritten_weights_is_refused(tmp_path):
    settings = tiny.settings("slot_gated")
    checkpoint.save(settings.build(TRAIN), settings, tmp_path)
    zero_a_stretch(tmp_path / "model.safetensors")
    with pytest.raises(UserError, match="is not as it was saved"):
        checkpoint.load(tmp_path)
