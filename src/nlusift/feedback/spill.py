"""Grouping of more rows than memory holds."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import polars as pl

PARTS = 64
BUFFERED_ROWS = 250_000


class Spill(tempfile.TemporaryDirectory[str]):
    """Takes frames, and gives their rows back in parts, with all rows of one key in one part."""

    def __init__(self, key: str) -> None:
        super().__init__(prefix="nlusift-")
        self._key = key
        self._buffer: list[pl.DataFrame] = []
        self._buffered = 0
        self._files: dict[int, list[Path]] = {}

    def __enter__(self) -> Self:  # type: ignore[override]
        return self

    def add(self, frame: pl.DataFrame) -> None:
        self._buffer.append(frame)
        self._buffered += len(frame)
        if self._buffered >= BUFFERED_ROWS:
            self._flush()

    def parts(self) -> Iterator[pl.DataFrame]:
        """At least one part, if any frame was added."""
        if self._buffer and not self._files:
            yield pl.concat(self._buffer)
        elif self._buffer:
            self._flush()
        for files in self._files.values():
            yield pl.read_parquet(files, glob=False)

    def _flush(self) -> None:
        for (part,), rows in pl.concat(self._buffer).group_by(pl.col(self._key).hash().alias("part") % PARTS):
            files = self._files.setdefault(part, [])
            files.append(Path(self.name, f"{part}-{len(files)}.parquet"))
            rows.write_parquet(files[-1], compression="lz4")
        self._buffer, self._buffered = [], 0
