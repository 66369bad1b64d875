"""The one way from settings and rows to a trained model. Only a network needs torch."""

from collections.abc import Sequence
from typing import Any

from nlusift.data.utterance import Utterance
from nlusift.models.protocol import SavableModel
from nlusift.models.settings import EstimatorSettings, ModelSettings, NetworkSettings
from nlusift.training.setup import Setup


def train_model(
    settings: ModelSettings, train: Sequence[Utterance], valid: Sequence[Utterance], seed: int, **how: Any
) -> tuple[SavableModel, list[dict[str, float]]]:
    """The model, and each epoch's loss and validation metrics. `how` are the fields of `Setup`."""
    if isinstance(settings, EstimatorSettings):
        return settings.fit(train, seed, Setup(**how).runtime), []
    assert isinstance(settings, NetworkSettings)

    from nlusift.training.fit import fit

    return fit(lambda: settings.build(train), train, valid, settings, seed, **how)
