"""Parquet, with slots as a list of structs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from pydantic_core import from_json

from nlusift.data.formats.base import BATCH_ROWS
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.records import cell_text, records_of
from nlusift.data.formats.streams import open_bytes
from nlusift.data.formats.table import Table, cells_by_column, numbered
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError


class Parquet(Table):
    name = "Parquet"
    suffixes = (".parquet", ".pq")
    unit = "row"

    def batches(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with open_bytes(path) as file:
            try:
                reader = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
                features = _features(reader.schema_arrow.metadata or {})
                batches = reader.iter_batches(BATCH_ROWS)
                yield from numbered(with_class_names(pl.DataFrame(batch), features) for batch in batches)
            except (pa.ArrowException, pl.exceptions.PolarsError, OSError) as error:
                cause = str(error).partition("\n")[0].rstrip(".")
                raise UserError(f"{path}: not a readable Parquet file ({cause}). Export it again.") from None

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        table = cells_by_column(records_of(rows))
        pq.write_table(pa.table({name: _column(values) for name, values in table.items()}), path)


FORMAT = Parquet()


def with_class_names(batch: pl.DataFrame, features: dict[str, Any]) -> pl.DataFrame:
    """Class numbers, and lists of them, by their names in the `features` of `datasets`. "No label", -1, is null."""
    named = []
    for key, feature in features.items():
        inner = feature[0] if isinstance(feature, list) and feature else feature
        inner = inner.get("feature", inner) if isinstance(inner, dict) else None
        if key in batch.columns and isinstance(inner, dict) and isinstance(inner.get("names"), list):
            names = dict(enumerate(map(str, inner["names"])))
            if batch.schema[key].is_integer():
                named.append(pl.col(key).replace_strict(names, default=None))
            elif isinstance(kind := batch.schema[key], pl.List) and kind.inner.is_integer():
                named.append(pl.col(key).list.eval(pl.element().replace_strict(names, default=None)))
    return batch.with_columns(named)


def _features(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    try:
        return dict(from_json(metadata[b"huggingface"])["info"]["features"])
    except (LookupError, ValueError, TypeError):
        return {}


def _column(values: list[Any]) -> Any:
    """Values in their own type, or as JSON text where Parquet has no one type for them."""
    import pyarrow as pa

    try:
        column = pa.array(values)
        if column.type != pa.null() and "struct<>" not in str(column.type):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([cell_text(value) for value in values], pa.string())
