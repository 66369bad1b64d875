"""One pass over a shard. Shards are independent, so other processes or machines can scan them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from nlusift.data.labels import Spellings
from nlusift.selection.batch import Batch
from nlusift.selection.evidence import Evidence
from nlusift.selection.settings import SelectionSettings
from nlusift.selection.shards import Shard

BATCH_BYTES = 8_000_000


@dataclass
class Scanned:
    files: list[Path] = field(default_factory=list)
    labels: Counter[str | None] = field(default_factory=Counter)
    """The number of rows of each class."""
    unlabelled: int = 0
    """Rows with a text and no intent."""


@dataclass(frozen=True)
class ScanJob:
    shard: Shard
    settings: SelectionSettings
    evidence: Evidence
    spell: Spellings
    with_keys: bool
    """Whether to hash each text, for finding duplicates."""
    folder: Path


def scan(job: ScanJob) -> Scanned:
    """Write each batch's row numbers, classes and measurements to the job's folder."""
    job.folder.mkdir(exist_ok=True)
    scanned = Scanned()
    for rows in _read_ahead(_joined(job.shard.batches())):
        batch = Batch(rows, job.evidence, job.spell, label=job.settings.labels_pool)
        columns = {"row": rows["row"], "label": batch.labels, "unlabelled": batch.unlabelled}
        columns |= job.settings.measure(batch)
        if job.with_keys:
            columns["key"] = pl.Series(batch.words.keys())
        scanned.files.append(job.folder / f"{len(scanned.files)}.arrow")
        with scanned.files[-1].open("wb") as stream:
            pl.DataFrame(columns).write_ipc(stream)
        scanned.labels.update(dict(batch.labels.rename("label").value_counts().iter_rows()))
        scanned.unlabelled += int(batch.unlabelled.sum())
    return scanned


def _read_ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Read each batch while the one before it is measured."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while (rows := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield rows


def _joined(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Larger batches, since each distinct word of a batch has a cost of its own."""
    held, size = [], 0
    for rows in batches:
        held.append(rows)
        size += int(rows["text"].str.len_bytes().sum()) + 16 * len(rows)
        if size >= BATCH_BYTES:
            yield pl.concat(held)
            held, size = [], 0
    if size:
        yield pl.concat(held)
