"""A Hugging Face dataset by name: `hf:OWNER/NAME[/CONFIG][:SPLIT]`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from nlusift.data.formats.base import BATCH_ROWS
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.table import Table, numbered
from nlusift.errors import UserError

_NAME = re.compile(r"hf:(?P<dataset>\w[\w.-]*/\w[\w.-]*)(/(?P<config>[^/:]+))?(:(?P<split>.+))?")


class HubDataset(Table):
    name = "a Hub dataset"
    unit = "row"

    def claims(self, path: Path) -> bool:
        return path.as_posix().startswith("hf:")

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        if not (name := _NAME.fullmatch(path.as_posix())):
            raise UserError(
                f"{path}: write a Hub dataset as hf:OWNER/NAME, hf:OWNER/NAME:SPLIT or hf:OWNER/NAME/CONFIG."
            )
        import datasets

        try:
            dataset = datasets.load_dataset(name["dataset"], name["config"], split=name["split"] or "train")
        except Exception as error:  # `datasets` lets through whatever its file systems and parsers raise
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise UserError(
                f"{path} could not be loaded: {cause}. Check the name, the split and the network."
            ) from None
        named = [
            column for key, feature in dataset.features.items() if (column := _class_names(key, feature)) is not None
        ]
        yield from numbered(
            pl.DataFrame(table).with_columns(named) for table in dataset.with_format("arrow").iter(BATCH_ROWS)
        )


FORMAT = HubDataset()


def _class_names(key: str, feature: Any) -> pl.Expr | None:
    """A column of class numbers, or of lists of them, by the classes' names. The Hub's "no label", -1, is null."""
    if names := getattr(feature, "names", None):
        return pl.col(key).replace_strict(dict(enumerate(names)), default=None)
    if names := getattr(getattr(feature, "feature", None), "names", None):
        return pl.col(key).list.eval(pl.element().replace_strict(dict(enumerate(names)), default=None))
    return None
