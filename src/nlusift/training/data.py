"""The Lightning data module of any network."""

from collections.abc import Sequence
from typing import Any

from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from nlusift.data.utterance import Utterance
from nlusift.training.loader import Loader
from nlusift.training.module import NluModule

_ROWS_AT_ONCE = 4096


class NluDataModule(LightningDataModule):
    """Rows for an `NluModule`, whose network turns them into tokens."""

    def __init__(
        self,
        train: Sequence[Utterance] = (),
        valid: Sequence[Utterance] = (),
        test: Sequence[Utterance] = (),
        predict: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.train, self.valid, self.test, self.predict = train, valid, test, predict
        self.loader: Loader | None = None

    def train_dataloader(self) -> Loader:
        assert self.trainer is not None
        module = self.trainer.lightning_module
        assert isinstance(module, NluModule)
        loader = self.loader or module.loader(self.train)
        loader.trainer = self.trainer
        return loader

    def val_dataloader(self) -> Any:
        return _in_order(self.valid)

    def test_dataloader(self) -> Any:
        return _in_order(self.test)

    def predict_dataloader(self) -> Any:
        return _in_order(self.predict)


def _in_order(rows: Any) -> Any:
    """The network batches them again, by length. Lightning takes an empty list for no data."""
    return DataLoader(rows, batch_size=_ROWS_AT_ONCE, collate_fn=list) if rows else []
