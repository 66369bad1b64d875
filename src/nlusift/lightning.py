"""nlusift's models and data for a `Trainer` of your own."""

import torch

from nlusift.config.overrides import parse_overrides
from nlusift.data.splits import split
from nlusift.errors import UserError
from nlusift.models.settings import NetworkSettings
from nlusift.runs.expand import configure
from nlusift.runs.request import Options, read_request
from nlusift.training.data import NluDataModule
from nlusift.training.module import NluModule

__all__ = ["NluDataModule", "NluModule", "prepare"]


def prepare(*overrides: str) -> tuple[NluModule, NluDataModule]:
    """The untrained module and the data of `nlusift run` with these words. `predict` answers the test texts."""
    request = read_request(parse_overrides(overrides), Options)
    config, *others = configure([request.axes], request.composer, request.launcher)
    if others or not isinstance(config.model, NetworkSettings):
        raise UserError("prepare() takes the words of one run, with a model that Lightning trains.")
    data = split(config.dataset.load(), config.split, config.seed)
    settings, test = config.model.settled(data.base), data.tests["test"]
    torch.manual_seed(config.seed)
    module = NluModule(settings.build(data.base), settings, config.seed)
    return module, NluDataModule(data.base, data.valid, test, [row.text for row in test])
