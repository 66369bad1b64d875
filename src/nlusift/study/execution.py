"""One job from start to record. It runs wherever the launcher puts it, and a failure ends in a record too."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlusift.data.record import Record
from nlusift.errors import UserError
from nlusift.study import pipeline
from nlusift.study.folder import JobFolder
from nlusift.study.jobs import Job
from nlusift.study.provenance import hardware, versions
from nlusift.study.store import Store
from nlusift.study.tracking.runs import Tracker

log = logging.getLogger(__name__)

_OUTCOME = ("data_hashes", "metrics", "valid_metrics", "useful_vocab", "details", "notes")


@dataclass(frozen=True)
class Result:
    record: Record
    repeated: bool
    """The folder held this very result already."""


@dataclass(frozen=True)
class Worker:
    store: Store
    root: Path
    after: Callable[[Job, Path], None]
    """Called with each finished job and its folder."""
    single: bool = False
    """The one job's folder is `root` itself."""

    def folder(self, job: Job) -> JobFolder:
        return JobFolder(self.root if self.single else self.root / job.folder)

    def __call__(self, job: Job) -> Result:
        folder, tracker = self.folder(job), Tracker(job, self.root)
        try:
            try:
                result = self._finish(job, folder, tracker)
            except BaseException as error:
                self._mark_failed(job, tracker, error)
                raise
        except Exception as error:
            result = Result(_failure(job, error), repeated=False)
            if not isinstance(error, UserError | OSError):
                log.exception("%s failed.", job.folder)
            self._record_failure(folder, result.record)
        return result

    def _finish(self, job: Job, folder: JobFolder, tracker: Tracker) -> Result:
        with folder.draft() as draft:
            before = folder.record()
            tracking = job.config.tracking.model_dump(mode="json")
            if before and not (before.status == "finished" and job.config.produced(before.config)):
                before = None
            # A job that W&B has seen keeps its curves back, in case it turns out to be a repeat.
            seen = before is not None and before.config.get("tracking") == tracking
            held: list[tuple[str, dict[str, float]]] = []
            record = self._measure(job, draft, (lambda *epoch: held.append(epoch)) if seen else tracker.log_epoch)
            same = before is not None and _outcome(before) == _outcome(record)
            if before is not None and same:
                kept = {"versions": before.versions, "hardware": before.hardware, "timings": before.timings}
                record = record.model_copy(update=kept)
            if not (seen and same):
                for epoch in held:
                    tracker.log_epoch(*epoch)
                tracker.log_result(record, draft)
            folder.replace(record, draft)
            self.after(job, folder.path)
        tracker.close(failed=False)
        return Result(record, repeated=seen and same)

    def _measure(self, job: Job, draft: Path, on_epoch: Callable[[str, dict[str, float]], None]) -> Record:
        start, made_by = time.perf_counter(), versions()
        outcome = pipeline.execute(job.config, self.store, draft, on_epoch)
        return _record(
            job,
            status="finished",
            versions=made_by,
            timings={**outcome.timings, "total": time.perf_counter() - start},
            **{field: getattr(outcome, field) for field in _OUTCOME},
        )

    def _mark_failed(self, job: Job, tracker: Tracker, error: BaseException) -> None:
        try:
            if isinstance(error, Exception):
                tracker.log_result(_failure(job, error), self.root)
            tracker.close(failed=True)
        except (UserError, OSError) as second:
            log.debug("W&B was not told that %s failed: %s", job.folder, second)

    def _record_failure(self, folder: JobFolder, record: Record) -> None:
        """A single run's earlier result outlives a mistake. In a sweep it would be averaged in, so it goes."""
        before = folder.record()
        if not (self.single and before is not None and before.status == "finished"):
            try:
                with folder.draft():
                    folder.replace(record, None)
            except OSError as error:
                log.warning("Cannot write to %s: %s.", folder.path, error.strerror)


class CorpusWorker(Worker):
    """Counts a corpus and trains nothing."""

    def _measure(self, job: Job, draft: Path, on_epoch: Callable[[str, dict[str, float]], None]) -> Record:
        from nlusift.data.corpora import statistics

        corpus = job.config.dataset.load()
        return _record(job, status="finished", metrics={"corpus": statistics(corpus)}, notes=list(corpus.notes))


def _record(job: Job, **fields: Any) -> Record:
    config = job.config.model_dump(mode="json")
    fields = {"versions": versions(), "hardware": hardware(job.config.runtime), **fields}
    record = Record(cell=job.cell, seed=job.config.seed, config=config, **fields)
    return Record.model_validate_json(record.model_dump_json())


def _failure(job: Job, error: Exception) -> Record:
    if isinstance(error, OSError) and error.filename:
        return _record(job, status="failed", error=f"{error.filename}: {error.strerror}.")
    message = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    return _record(job, status="failed", error=message)


def _outcome(record: Record) -> dict[str, Any]:
    return record.model_dump(include=set(_OUTCOME))
