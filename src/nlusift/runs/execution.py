"""One job from start to record. It runs wherever the launcher puts it, and a failure ends in a record too."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nlusift.errors import UserError
from nlusift.runs import pipeline
from nlusift.runs.folder import JobFolder
from nlusift.runs.inputs import Reader, corpus_hash
from nlusift.runs.jobs import Job
from nlusift.runs.lightning import LOGS_FOLDER
from nlusift.runs.provenance import made_by
from nlusift.runs.record import REPORT_FILES, Record
from nlusift.runs.store import Store, disk_is_full
from nlusift.runs.tracking.runs import Board, Tracker

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Worker:
    store: Store
    board: Board
    after: Callable[[Job, Path], None]
    """Called with each finished job and its folder."""
    reader: Reader = field(default_factory=Reader)

    @property
    def root(self) -> Path:
        return self.board.root

    @property
    def single(self) -> bool:
        """The one job's folder is `root` itself."""
        return self.board.single

    def folder(self, job: Job) -> JobFolder:
        return JobFolder(self.root if self.single else self.root / job.folder)

    def __call__(self, job: Job) -> Record:
        folder, tracker = self.folder(job), Tracker(job, self.board)
        try:
            record = self._finish(job, folder, tracker)
            self.after(job, folder.path)
        except Exception as error:
            if not isinstance(error, UserError | OSError) and not disk_is_full(error):
                log.exception("%s failed.", job.folder)
            record = _failure(job, error, self.root)
            self._record_failure(folder, record)
            tracker.finish(record, folder.path)
        finally:
            tracker.close(failed=True)
        return record

    def _finish(self, job: Job, folder: JobFolder, tracker: Tracker) -> Record:
        with folder.draft() as draft:
            before = folder.result()
            record = self._measure(job, draft, tracker)
            if before and before.outcome == record.outcome:
                record = record.model_copy(update={"timings": before.timings})
            elif before and not self.single:  # The report would show a result that is gone.
                for name in REPORT_FILES:
                    (self.root / name).unlink(missing_ok=True)
            job.config.write_hydra_folder(draft)
            folder.replace(record, draft)
            tracker.finish(record, folder.path)
        return record

    def _measure(self, job: Job, draft: Path, tracker: Tracker) -> Record:
        start = time.perf_counter()
        tracker.data = self.reader.inputs(job.config).hashes["corpus"]
        logs = self.folder(job).path / LOGS_FOLDER
        outcome = pipeline.execute(job.config, self.store, draft, self.reader, tracker.log_values, logs)
        return _record(
            job,
            status="finished",
            code={**job.config.code, "model": job.config.code["model"] | outcome.weights},
            data_hashes=outcome.data_hashes,
            timings={**outcome.timings, "total": time.perf_counter() - start},
            from_store=outcome.from_store,
            **outcome.summary.model_dump(exclude={"curves"}),
        )

    def _record_failure(self, folder: JobFolder, record: Record) -> None:
        """A failure never takes the place of a finished result."""
        try:
            with folder.draft() as draft:
                if folder.result() is None and not folder.holds_a_model():
                    folder.replace(record, draft)
                elif not self.single:
                    folder.note_setback(str(record.error))
        except (OSError, UserError) as error:
            log.warning("Cannot write to %s: %s", folder.path, error)


class CorpusWorker(Worker):
    """Counts a corpus and trains nothing."""

    def _measure(self, job: Job, draft: Path, tracker: Tracker) -> Record:
        from nlusift.data.corpora import statistics

        corpus = job.config.dataset.load()
        hashes, counts = {"corpus": corpus_hash(corpus)}, {"corpus": statistics(corpus)}
        notes, here = list(corpus.notes), made_by(job.config.runtime)
        return _record(job, status="finished", data_hashes=hashes, metrics=counts, notes=notes, **here)


def _record(job: Job, **fields: Any) -> Record:
    config = job.config
    given = {"config": config.model_dump(mode="json"), "code": config.code, "command": config.origin.command}
    record = Record(cell=job.cell, seed=config.seed, **given | fields)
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
