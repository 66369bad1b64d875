"""Many jobs through a launcher, in a folder that says which jobs it should hold."""

import contextlib
import functools
import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from nlusift.errors import UserError
from nlusift.runs.execution import Worker
from nlusift.runs.folder import JobFolder
from nlusift.runs.jobs import Job
from nlusift.runs.launch import Launcher
from nlusift.runs.record import Record, Sweep

log = logging.getLogger(__name__)

REPORT_FILES = ("summary.csv", "report.md", "report.tex", "report.html")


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
    for job in jobs:
        worker.folder(job).check(job.config.input_files())


def begin_sweep(sweep: Sweep, jobs: Sequence[Job], worker: Worker) -> None:
    """Write the plan. Withdraw an earlier sweep's failures, and any other experiment's record and report."""
    outdated = (worker.root / Sweep.FILE).exists() and Sweep.read(worker.root) != sweep
    for path in worker.root.glob(f"*/{Record.FILE}"):
        if (record := (folder := JobFolder(path.parent)).record()) and record.status == "failed":
            folder.forget_record()
    for job in jobs:
        folder = worker.folder(job)
        if (record := folder.record()) and not (job.config.produced(record.config) and record.cell == job.cell):
            folder.forget_record()
            outdated = True
    for name in REPORT_FILES * outdated:
        (worker.root / name).unlink(missing_ok=True)
    sweep.write(worker.root)


def run_jobs(jobs: Sequence[Job], worker: Worker, launcher: Launcher) -> list[Record]:
    numbered = [(f"[{number}/{len(jobs)}]", job) for number, job in enumerate(jobs, start=1)]
    with _exit_on_sigterm(), contextlib.ExitStack() as afterwards:
        afterwards.callback(worker.reader.release)
        return launcher.map(functools.partial(_announced, worker), numbered, worker.root / "slurm")


def _announced(worker: Worker, numbered: tuple[str, Job]) -> Record:
    place, job = numbered
    if not worker.single:
        log.info("%s %s", place, job.folder)
    record = worker(job)
    if record.status == "failed" and not worker.single:
        log.error("%s %s failed: %s", place, job.folder, record.error)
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
