import shutil

import huggingface_hub
import numpy as np
import pytest
import tiny
import torch
import transformers

from nlusift.errors import UserError
from nlusift.models import checkpoint
from nlusift.models.hub import locate

TEXTS = ["play jazz", "uma forecast new delhi"]


def stock_probabilities(folder):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    return model.config.id2label, model(**inputs).logits.softmax(dim=1).detach().numpy()


def test_our_classifier_loads_in_plain_transformers(tmp_path):
    settings = tiny.settings("classifier", tmp_path / "encoder")
    network = settings.build(tiny.rows(40))
    checkpoint.save(network, settings, tmp_path / "model")
    names, probabilities = stock_probabilities(tmp_path / "model")
    assert list(names.values()) == sorted(tiny.KEYWORDS)
    np.testing.assert_allclose(network.class_probabilities(TEXTS), probabilities, atol=1e-6)


@pytest.fixture
def theirs(tmp_path):
    tiny.encoder(tmp_path, "roberta")
    labels = {0: "yes", 1: "no", 2: "007"}
    transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path, id2label=labels).save_pretrained(tmp_path)
    return tmp_path


def test_a_teams_own_classifier_is_a_checkpoint(theirs):
    network = checkpoint.load(theirs, tiny.QUIET)
    assert network.classes == ["yes", "no", "007"]
    np.testing.assert_allclose(network.class_probabilities(TEXTS), stock_probabilities(theirs)[1], atol=1e-6)


def test_pickled_weights_are_never_opened(theirs):
    (theirs / "model.safetensors").unlink()
    torch.save({}, theirs / "pytorch_model.bin")
    with pytest.raises(UserError, match="reads no pickles"):
        checkpoint.load(theirs)


def test_a_classifier_without_its_tokenizer_is_refused(theirs):
    for path in theirs.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(UserError, match="no tokenizer"):
        checkpoint.load(theirs)


@pytest.mark.parametrize("lacking", [None, "tokenizer.json", "config.json"])
def test_the_hub_is_asked_only_for_an_encoder_that_its_cache_holds_in_part(tmp_path, monkeypatch, lacking):
    cached, downloaded = tmp_path / "cached", tmp_path / "downloaded"
    shutil.copytree(tiny.encoder(downloaded), cached, ignore=lambda *_: [lacking])
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda _, name: str(cached / name))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: str(downloaded))
    assert locate("team/encoder") == (downloaded if lacking else cached)


def test_a_bare_encoder_is_not_taken_for_a_classifier(tmp_path):
    tiny.encoder(tmp_path)
    with pytest.raises(UserError, match="not a trained sequence classifier"):
        checkpoint.load(tmp_path)
