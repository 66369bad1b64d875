import numpy as np
import pytest
import tiny

from nlusift.export.embeddings import QuantisedEmbedding
from nlusift.export.graphs import network_of
from nlusift.export.writing import write_model
from nlusift.models import checkpoint
from nlusift.models.settings import FrozenSettings
from nlusift.training.train import train_model

TEXTS = [row.text for row in tiny.rows(30, seed=1)] + ["", "?", "Play JAZZ, at 7:30 or 12's", "WAKE 1234 noon’s ☃"]


def trained(name, folder, **changes):
    if name == "frozen":
        settings = FrozenSettings(name="frozen", encoder=tiny.encoder(folder))
    else:
        kind, own = tiny.MODELS[name]
        settings = tiny.settings(kind, folder, steps=8, **own, **changes)
    return train_model(settings, tiny.rows(60), tiny.rows(10), 0, runtime=tiny.QUIET)[0]


@pytest.mark.parametrize(
    ("name", "changes"), [*((name, {}) for name in [*tiny.MODELS, "frozen"]), ("sentence", {"prompt": "uma umb "})]
)
def test_an_unquantised_export_answers_as_its_model_does(tmp_path, name, changes):
    model = trained(name, tmp_path / "encoder", **changes)
    write_model(model, tmp_path / "out", 0.5, None)
    exported = checkpoint.load(tmp_path / "out", tiny.QUIET)
    for ours, theirs in zip(exported.predict(TEXTS), model.predict(TEXTS), strict=True):
        assert (ours.intent, ours.domain, ours.slots) == (theirs.intent, theirs.domain, theirs.slots)
        for field in ("confidence", "scope_score"):
            assert ours.extra[field] == pytest.approx(theirs.extra[field], abs=1e-4)
    np.testing.assert_allclose(exported.class_probabilities(TEXTS), model.class_probabilities(TEXTS), atol=1e-4)
    np.testing.assert_allclose(exported.embed(TEXTS), model.embed(TEXTS), atol=1e-4)

    write_model(model, tmp_path / "small", 0.5, QuantisedEmbedding(network_of(model).embeddings.weight, 1))
    small = checkpoint.load(tmp_path / "small", tiny.QUIET)
    assert (small.embed(TEXTS) * model.embed(TEXTS)).sum(axis=1).min() > 0.99
    assert small.predict(["play jazz " * 200])[0].intent in small.labels.intents and small.predict([]) == []
