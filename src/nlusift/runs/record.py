"""What a finished run and a sweep leave on disk: the only things that reports read."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from nlusift.runs.identity import Experiment
from nlusift.runs.upgrade import upgrade
from nlusift.stored import Stored

REPORT_FILES = ("summary.csv", "report.md", "report.tex", "report.html")
HYDRA_FOLDER = ".hydra"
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
    code: dict[str, dict[str, Any]] = {}
    """By group: its class as `_target_`, a hash of outside code as `_source_`, and the encoder's `revision`."""
    command: str | None = None
    """The command that repeats this run."""
    from_store: list[str] = []
    """The stages that the store had, and this job did not compute."""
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

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, content: Any) -> Any:
        return upgrade(content) if isinstance(content, dict) and "format_version" in content else content

    @property
    def experiment(self) -> Experiment:
        return Experiment.of(self.config, self.code, self.cell.budget, self.data_hashes.get("corpus"))

    @property
    def outcome(self) -> dict[str, Any]:
        """Equal for two records from the very same stored stages."""
        fields = {"status", "data_hashes", "metrics", "valid_metrics", "useful_vocab", "details", "notes", "timings"}
        return self.model_dump(include=fields, exclude={"timings": {"total"}})

    @property
    def from_store_note(self) -> str:
        whole = len(self.from_store) >= len(self.timings) - 1
        stages = ", ".join(self.from_store)
        return f"The whole result came from the store ({stages})." if whole else f"From the store: {stages}."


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
