"""On a GPU, every model gives the CPU's answers, and a seed settles its weights."""

import numpy as np
import pytest
import tiny
import torch

from nlusift.attribution.integrated_gradients import attribute
from nlusift.attribution.settings import AttributionSettings
from nlusift.models import checkpoint
from nlusift.models.settings import RuntimeSettings
from nlusift.training.fit import Recipe, fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")

TRAIN, VALID = tiny.rows(160), tiny.rows(40, seed=1)
TEXTS = [*(row.text for row in VALID), "uma " * 40 + "play jazz"]


def train(settings, precision="auto", **options):
    runtime = RuntimeSettings(precision=precision, progress=False)
    return fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, 0, runtime=runtime, **options)[0]


@pytest.fixture(scope="module", params=tiny.MODELS)
def settings(request, tmp_path_factory):
    name, changes = tiny.MODELS[request.param]
    return tiny.settings(name, tmp_path_factory.mktemp("encoder"), max_length=16, **changes)


@pytest.fixture(scope="module")
def on_both(settings, tmp_path_factory):
    network, folder = train(settings), tmp_path_factory.mktemp("model")
    checkpoint.save(network, settings, folder)
    return network, checkpoint.load(folder, tiny.QUIET)


def test_a_model_trained_on_the_gpu_predicts_the_same_on_a_cpu(on_both):
    assert [network.device.type for network in on_both] == ["cuda", "cpu"]
    np.testing.assert_allclose(*(network.class_probabilities(TEXTS) for network in on_both), atol=1e-4)
    on_gpu, on_cpu = ([(row.intent, row.domain, row.slots) for row in each.predict(TEXTS)] for each in on_both)
    assert on_gpu == on_cpu


def test_attributions_are_the_cpus(on_both):
    found = (attribute(network, VALID, AttributionSettings(rows="all")) for network in on_both)
    np.testing.assert_allclose(*([word for row in rows for word in row.words] for rows in found), atol=0.02)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_it_learns_and_an_interrupted_fit_ends_at_the_very_same_weights(settings, precision, tmp_path):
    steps = iter(range(45))

    def until_interrupted(batch):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return batch

    with pytest.raises(KeyboardInterrupt):
        train(settings, precision, recipe=Recipe(augment=until_interrupted), scratch=tmp_path)
    assert any(tmp_path.iterdir())
    resumed, undisturbed = train(settings, precision, scratch=tmp_path), train(settings, precision)
    assert [row.intent for row in resumed.predict(TEXTS[:-1])] == [row.intent for row in VALID]
    torch.testing.assert_close(resumed.state_dict(), undisturbed.state_dict(), rtol=0, atol=0)
