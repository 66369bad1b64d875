"""A Hugging Face dataset by name: `hf:OWNER/NAME[/CONFIG][:SPLIT]`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from nlusift.data.formats.base import BATCH_ROWS
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.parquet import with_class_names
from nlusift.data.formats.table import Table, numbered
from nlusift.errors import UserError

TIMEOUT_SECONDS = 5

_NAME = re.compile(r"hf:(?P<dataset>\w[\w.-]*/\w[\w.-]*)(/(?P<config>[^/:]+))?(:(?P<split>.+))?")


class HubDataset(Table):
    name = "a Hub dataset"
    unit = "row"

    def claims(self, path: Path) -> bool:
        return str(path).startswith("hf:")

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        if not (name := _NAME.fullmatch(path.as_posix())):
            raise UserError(
                f"{path}: write a Hub dataset as hf:OWNER/NAME, hf:OWNER/NAME:SPLIT or hf:OWNER/NAME/CONFIG."
            )
        try:
            dataset = load_dataset(name["dataset"], name["config"], name["split"] or "train")
        except HubError as error:
            raise UserError(
                f"{path} could not be loaded ({error}). Check the name, the split and the network; "
                "HF_HUB_OFFLINE=1 uses a copy that was downloaded before."
            ) from None
        features = dataset.features.to_dict()
        tables = dataset.with_format("arrow").iter(BATCH_ROWS)
        yield from numbered(with_class_names(pl.DataFrame(table), features) for table in tables)


FORMAT = HubDataset()


class HubError(Exception):
    """Why a dataset could not be loaded, in one line."""


def load_dataset(name: str, config: str | None, split: str) -> Any:
    import huggingface_hub

    try:
        if not huggingface_hub.constants.HF_HUB_OFFLINE:
            # With no network `datasets` retries for a minute, so ask once, briefly, first.
            huggingface_hub.HfApi().dataset_info(name, timeout=TIMEOUT_SECONDS)
        import datasets

        return datasets.load_dataset(name, config, split=split)
    except Exception as error:  # the Hub's client and `datasets` let through whatever their own libraries raise
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise HubError(f"{type(error).__name__}: {cause}") from None
