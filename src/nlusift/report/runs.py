"""The records under a folder, and the jobs that left no usable one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import polars as pl

from nlusift.errors import UserError
from nlusift.report.statistics import Sample, influence
from nlusift.runs.folder import JobFolder
from nlusift.runs.packed import PACK_FILE, Result, find_result, read_pack
from nlusift.runs.record import Cell, Record, Sweep


@dataclass(frozen=True)
class Run:
    record: Record
    counts: dict[str, pl.DataFrame]
    """Per-utterance counts by test set; empty for a run that tested no model."""
    folder: Path | None = None
    _samples: dict[tuple[str, str], Sample] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result, folder: Path | None = None) -> Self:
        parts = {} if result.counts is None else result.counts.partition_by("test_set", as_dict=True)
        return cls(result.record, {str(name): counts for (name,), counts in parts.items()}, folder)

    def sample(self, test_set: str, metric: str) -> Sample | None:
        metrics, hashes = self.record.metrics.get(test_set, {}), self.record.data_hashes
        if (test_set, metric) not in self._samples and test_set in self.counts and metric in metrics:
            rows = hashes.get(test_set, hashes.get("test", ""))  # simulated traffic is drawn from the standard test set
            self._samples[test_set, metric] = Sample(metrics[metric], *influence(metric, self.counts[test_set]), rows)
        return self._samples.get((test_set, metric))


@dataclass(frozen=True)
class Problem:
    """A job that is in no figure: it failed, never finished, or its record cannot be read."""

    message: str
    cell: Cell | None = None


@dataclass
class Runs:
    finished: list[Run] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    table: str | None = None
    scale: str | None = None


def read_runs(folder: Path) -> Runs:
    """Read a run's folder, a sweep's, or one that holds several sweeps."""
    if not folder.is_dir():
        if found := find_result(folder):
            return Runs([Run.of(found)])
        raise UserError(f"{folder} is not a folder. Name the folder of a run or a sweep, or a published table.")
    sweeps = {place: Sweep.read(place) for place in _holding(folder, Sweep.FILE)}
    planned = {place / job.folder: job for place, sweep in sweeps.items() for job in sweep.jobs}
    recorded = _holding(folder, Record.FILE)
    recorded += [place / job for place in _holding(folder, PACK_FILE) for job in read_pack(place)]
    if not planned and not recorded:
        raise UserError(f"{folder} holds no {Record.FILE}. Name a folder that `nlusift run` or `reproduce` wrote.")

    runs = Runs(notes=[note for sweep in sweeps.values() for note in sweep.notes])
    if folder in sweeps:
        runs.table, runs.scale = sweeps[folder].table, sweeps[folder].scale
    for place in sorted({*planned, *recorded}):
        name, job = place.relative_to(folder).as_posix(), planned.get(place)
        try:
            found = find_result(place)
            record = found.record if found else None
            if found and job and (cause := JobFolder(place).setback()):
                message = f"{job_name(job.cell, job.seed)} ({name}): {cause.strip().partition(chr(10))[0]}"
                runs.problems.append(Problem(f"Failed: {message} Its folder keeps an earlier result.", job.cell))
                runs.finished.append(Run.of(found))
            elif job and (record is None or (record.cell, record.seed) != (job.cell, job.seed)):
                runs.problems.append(Problem(f"Missing: {job_name(job.cell, job.seed)} ({name}).", job.cell))
            elif record and record.status == "failed":
                cause = (record.error or "no cause was recorded").strip().partition("\n")[0]
                runs.problems.append(
                    Problem(f"Failed: {job_name(record.cell, record.seed)} ({name}): {cause}", record.cell)
                )
            elif found:
                runs.finished.append(Run.of(found, place))
        except UserError as error:
            runs.problems.append(Problem(f"Unreadable: {error}", job.cell if job else None))
    return runs


def _holding(folder: Path, name: str) -> list[Path]:
    """The folders that hold a file of this name, but for hidden ones, where unfinished writes lie."""
    places = (path.parent for path in folder.rglob(name))
    return sorted(place for place in places if not any(p.startswith(".") for p in place.relative_to(folder).parts))


def job_name(cell: Cell, seed: int) -> str:
    budget = "" if cell.budget is None else f"n={cell.budget}"
    return " ".join(filter(None, [cell.dataset, cell.model, cell.pool, cell.arm, budget, f"seed {seed}"]))
