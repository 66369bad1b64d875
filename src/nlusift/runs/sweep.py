"""Many jobs through a launcher, in a folder that says which jobs it should hold."""

import contextlib
import functools
import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from filelock import FileLock, Timeout

from nlusift.errors import UserError
from nlusift.runs import pipeline
from nlusift.runs.config import input_files
from nlusift.runs.execution import Worker
from nlusift.runs.folder import JobFolder
from nlusift.runs.jobs import Job
from nlusift.runs.launch import Launcher
from nlusift.runs.record import REPORT_FILES, Record, Sweep

log = logging.getLogger(__name__)


def check_folders(jobs: Sequence[Job], worker: Worker) -> None:
    """Refuse, before any work, an `out=` in which something other than an earlier run's files would be lost."""
    root = worker.root
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file; out= takes a folder. Nothing was written.")
    if (root / Sweep.FILE).exists():
        Sweep.read(root)
        if worker.single:
            raise UserError(f"{root} holds a sweep. Add -m, or give out= another folder.")
    elif not worker.single:
        for name in (Record.FILE, *REPORT_FILES):
            if (root / name).exists():
                raise UserError(f"{root / name} is not part of a sweep. Give out= another folder; nothing was written.")
    if root.exists():
        inputs = input_files(job.config for job in jobs)
        inside = [path for path in inputs if path.resolve().is_relative_to(root.resolve())]
        for job in jobs:  # No job may replace another's input either.
            worker.folder(job).check(inside)
        for path in inside:
            if path.resolve().parent == root.resolve() and path.name in REPORT_FILES and not worker.single:
                raise UserError(f"{path} is also an input. Give out= another folder; nothing was written.")


def check_inputs(jobs: Sequence[Job], worker: Worker) -> None:
    """Refuse jobs of which none can start on its rows. If some can, the others fail on their own."""
    errors: dict[str, UserError] = {}
    # Only a download tells a mistyped encoder, which must not cost the report of earlier results.
    download = any(_holds_another(job, worker) for job in jobs)
    for job in jobs:
        if (setting := job.config.experiment.key) not in errors:
            try:
                pipeline.stage_keys(job.config, worker.reader.inputs(job.config), download=download)
            except UserError as error:
                errors[setting] = error
            else:
                return
    if errors:
        raise next(iter(errors.values()))


@contextlib.contextmanager
def sweep_turn(jobs: Sequence[Job], worker: Worker) -> Iterator[None]:
    """Have the sweep's folder to ourselves, cleared of an earlier sweep's failures."""
    lock = FileLock(worker.root / ".nlusift" / "sweep.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Another sweep is writing to %s; waiting for it.", worker.root)
        lock.acquire()
        if any(_holds_another(job, worker) for job in jobs):
            lock.release()
            raise UserError(
                f"Another sweep has just written to {worker.root}, and this one would replace its results. "
                "Give out= another folder; nothing was written."
            ) from None
    try:
        check_folders(jobs, worker)
        for path in worker.root.glob(f"*/{Record.FILE}"):
            JobFolder(path.parent).forget_failure()
        yield
    finally:
        lock.release()


def plan_sweep(sweep: Sweep, jobs: Sequence[Job], worker: Worker) -> None:
    """Write the plan. Another experiment's result stays in a job's folder, marked as such, until the job finishes."""
    for job in jobs:
        if _holds_another(job, worker):
            worker.folder(job).note_setback("It has not finished.")
    sweep.write(worker.root)


def run_jobs(jobs: Sequence[Job], worker: Worker, launcher: Launcher) -> list[Record]:
    numbered = [(f"[{number}/{len(jobs)}]", job) for number, job in enumerate(jobs, start=1)]
    with _exit_on_sigterm():
        return launcher.map(functools.partial(_announced, worker), numbered, worker.root / "slurm")


def _holds_another(job: Job, worker: Worker) -> bool:
    record = worker.folder(job).result()
    return record is not None and not job.config.produced(record)


def _announced(worker: Worker, numbered: tuple[str, Job]) -> Record:
    place, job = numbered
    if worker.single:
        return worker(job)
    log.info("%s %s", place, job.folder)
    record = worker(job)
    if record.status == "failed":
        log.error("%s %s failed: %s", place, job.folder, record.error)
    elif record.from_store:
        log.info("%s %s", place, record.from_store_note)
    return record


@contextlib.contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Unwind as for Ctrl-C, so that workers are stopped and W&B runs closed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
