"""What a finished run and a sweep leave on disk: the only things that reports read."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from nlusift.stored import Stored

MINED_FILE = "mined.jsonl"
PICKS_FILE = "picks.jsonl"
SANITIZED_FILE = "sanitized.jsonl"
VOCABULARY_FILE = "vocabulary.csv"
COUNTS_FILE = "counts.parquet"
"""Beside `result.json`: `metrics.counts.count_rows` of every test set, under a `test_set` column. It holds no text."""


class Cell(BaseModel):
    """A run's place in a table. The runs of one cell differ in their seed alone."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    dataset: str
    model: str
    arm: str
    """The selection or sparsity method (both, joined by `+`), or `none` for the baseline."""
    pool: str = ""
    """The pool's name, where the corpus has a choice of pools."""
    budget: int | None = None
    """The number of picks asked for."""


class Record(Stored):
    FILE = "result.json"

    status: Literal["finished", "failed"]
    error: str | None = None
    cell: Cell
    seed: int
    config: dict[str, Any]
    """The resolved settings by group: `dataset`, `model`, `split`, `selection`, `attribution`, `sparsity`, and more."""
    data_hashes: dict[str, str] = {}
    versions: dict[str, str] = {}
    """nlusift's version and commit, and the libraries' versions."""
    hardware: dict[str, Any] = {}
    timings: dict[str, float] = {}
    """Seconds that each stage took when it was computed, and this job's `total`."""
    metrics: dict[str, dict[str, float]] = {}
    """Fractions by test set and metric."""
    valid_metrics: dict[str, float] = {}
    useful_vocab: float | None = None
    """The share of the training vocabulary that the model keeps, where it was pruned."""
    details: dict[str, Any] = {}
    """What the methods report: row counts, the picks' row numbers, completeness errors, λ, τ, pseudo-words left."""
    notes: list[str] = []
    """What must be said wherever these figures are shown."""


class PlannedJob(BaseModel):
    folder: str
    cell: Cell
    seed: int


class Sweep(Stored):
    """The jobs that a sweep's folder should hold, written before the first one starts."""

    FILE = "sweep.json"

    jobs: list[PlannedJob]
    table: str | None = None
    scale: str | None = None
    notes: list[str] = []
