"""Parquet, with slots as a list of structs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from nlusift.data.formats.base import BATCH_ROWS
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.records import cell_text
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
                yield from numbered(pl.DataFrame(batch) for batch in reader.iter_batches(BATCH_ROWS))
            except (pa.ArrowException, pl.exceptions.PolarsError, OSError) as error:
                cause = str(error).partition("\n")[0].rstrip(".")
                raise UserError(f"{path}: not a readable Parquet file ({cause}). Export it again.") from None

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        pq.write_table(pa.table({name: _column(values) for name, values in cells_by_column(rows).items()}), path)


FORMAT = Parquet()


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
