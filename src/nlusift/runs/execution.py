"""One job from start to record. It runs wherever the launcher puts it, and a failure ends in a record too."""

import contextlib
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nlusift.errors import UserError
from nlusift.runs import pipeline
from nlusift.runs.folder import JobFolder
from nlusift.runs.inputs import Reader, corpus_hash
from nlusift.runs.jobs import Job
from nlusift.runs.provenance import made_by
from nlusift.runs.record import Record
from nlusift.runs.store import Store, disk_is_full
from nlusift.runs.tracking.runs import Tracker

log = logging.getLogger(__name__)

_OUTCOME = ("data_hashes", "metrics", "valid_metrics", "useful_vocab", "details", "notes")


@dataclass(frozen=True)
class Worker:
    store: Store
    root: Path
    after: Callable[[Job, Path], None]
    """Called with each finished job and its folder."""
    single: bool = False
    """The one job's folder is `root` itself."""
    reader: Reader = field(default_factory=Reader)

    def folder(self, job: Job) -> JobFolder:
        return JobFolder(self.root if self.single else self.root / job.folder)

    def __call__(self, job: Job) -> Record:
        folder, tracker = self.folder(job), Tracker(job, self.root)
        try:
            record = self._finish(job, folder, tracker)
            self.after(job, folder.path)
        except Exception as error:
            if not isinstance(error, UserError | OSError) and not disk_is_full(error):
                log.exception("%s failed.", job.folder)
            record = _failure(job, error, self.root)
            self._record_failure(folder, record)
            with contextlib.suppress(UserError, OSError):  # W&B may be what failed.
                tracker.log_result(record, folder.path)
        finally:
            tracker.close(failed=True)
        return record

    def _finish(self, job: Job, folder: JobFolder, tracker: Tracker) -> Record:
        with folder.draft() as draft:
            before = folder.record()
            # A job that W&B has seen holds its curves back, in case it turns out to be a repeat.
            seen = before if before and _logged_as(before, job) else None
            held: list[tuple[str, Mapping[str, float]]] = []
            record = self._measure(job, draft, (lambda *epoch: held.append(epoch)) if seen else tracker.log_epoch)
            if before and _made_of(before) == _made_of(record):
                record = record.model_copy(update={"timings": before.timings})
            if seen is None or _made_of(seen) != _made_of(record):
                for epoch in held:
                    tracker.log_epoch(*epoch)
                tracker.log_result(record, draft)
            folder.replace(record, draft)
            tracker.close(failed=False)
        return record

    def _measure(self, job: Job, draft: Path, on_epoch: Callable[[str, Mapping[str, float]], None]) -> Record:
        start = time.perf_counter()
        outcome = pipeline.execute(job.config, self.store, draft, self.reader, on_epoch)
        return _record(
            job,
            status="finished",
            data_hashes=outcome.data_hashes,
            timings={**outcome.timings, "total": time.perf_counter() - start},
            **outcome.summary.model_dump(exclude={"curves"}),
        )

    def _record_failure(self, folder: JobFolder, record: Record) -> None:
        """A single run's earlier result outlives a mistake. In a sweep it would be averaged in, so it goes."""
        before = folder.record()
        if not (self.single and before is not None and before.status == "finished"):
            try:
                if before is not None:
                    folder.forget_record()
                with folder.draft() as draft:
                    folder.replace(record, draft)
            except OSError as error:
                log.warning("Cannot write to %s: %s.", folder.path, error.strerror)


class CorpusWorker(Worker):
    """Counts a corpus and trains nothing."""

    def _measure(self, job: Job, draft: Path, on_epoch: Callable[[str, Mapping[str, float]], None]) -> Record:
        from nlusift.data.corpora import statistics

        corpus = job.config.dataset.load()
        hashes, counts = {"corpus": corpus_hash(corpus)}, {"corpus": statistics(corpus)}
        notes, here = list(corpus.notes), made_by(job.config.runtime)
        return _record(job, status="finished", data_hashes=hashes, metrics=counts, notes=notes, **here)


def _record(job: Job, **fields: Any) -> Record:
    config = job.config.model_dump(mode="json")
    record = Record(cell=job.cell, seed=job.config.seed, config=config, **fields)
    return Record.model_validate_json(record.model_dump_json())


def _failure(job: Job, error: Exception, root: Path) -> Record:
    if disk_is_full(error):  # The store names itself, so this is the other place that a job writes to.
        message = (
            f"The disk that holds {root} is full. Free space, then run the same command: finished stages are kept."
        )
    elif isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}."
    else:
        message = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    return _record(job, status="failed", error=message, **made_by(job.config.runtime))


def _logged_as(record: Record, job: Job) -> bool:
    same_place = record.config.get("tracking") == job.config.tracking.model_dump(mode="json")
    return record.status == "finished" and same_place and job.config.produced(record.config)


def _made_of(record: Record) -> dict[str, Any]:
    """Equal for two records from the very same stored stages."""
    return record.model_dump(include={*_OUTCOME, "timings"}, exclude={"timings": {"total"}})
