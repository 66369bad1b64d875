"""What `run` and `reproduce` share: the way from jobs to a report."""

import logging
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from nlusift.config.overrides import Axes
from nlusift.runs.execution import Worker
from nlusift.runs.jobs import Job
from nlusift.runs.launch import Launcher, LaunchError
from nlusift.runs.record import Record, Sweep
from nlusift.runs.search import Best, Search
from nlusift.runs.sweep import check_inputs, plan_sweep, run_jobs, sweep_turn
from nlusift.runs.tracking.runs import Tracker, log_summary

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nlusift.report.sweep import Report

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Searched:
    best: Best | None
    """None if every trial failed."""
    report: "Report"

    @property
    def failed(self) -> bool:
        return self.report.failed

    def __rich__(self) -> "RenderableType":
        from rich.console import Group

        return Group(self.report, str(self.best or "No trial finished."))


def write_job_page(job: Job, folder: Path) -> None:
    try:
        from nlusift.report.page import write_page

        write_page(folder)
    except Exception as error:  # The result stands without its page.
        log.error("The page of %s could not be written: %s", job.folder, error)


def paper_figures(table: str | None, record: Record) -> dict[str, float]:
    from nlusift.papers.paper import paper_for
    from nlusift.report.groups import Group

    group = Group(record.cell, dict(record.experiment.settings))
    values = paper.values(group) if (paper := paper_for(group, table)) else {}
    return {f"{test_set}/{name}": value for test_set, figures in values.items() for name, value in figures.items()}


def run_and_report(
    sweep: Sweep, jobs: Sequence[Job], worker: Worker, launcher: Launcher, restored: Mapping[str, Callable[[], object]]
) -> "Report":
    """`restored` has a way to fill the folder of each job that is not to be run."""
    to_run = [job for job in jobs if job.folder not in restored]
    with worker.reader:
        check_inputs(to_run, worker)
        with sweep_turn(jobs, worker):
            plan_sweep(sweep, jobs, worker)
            for job in jobs:
                if job.folder in restored:
                    restored[job.folder]()
                    _track(job, worker)
            try:
                run_jobs(to_run, worker, launcher)
            except LaunchError as error:
                if not (report := _report(jobs[0], worker)).failed:  # The records are an earlier run's.
                    raise
                log.error("%s", error)
                return report
            return _report(jobs[0], worker)


def search_and_report(
    search: Search, sweep: Sweep, jobs_of: Callable[[Axes], Sequence[Job]], worker: Worker, launcher: Launcher
) -> Searched:
    planned: list[Job] = []

    def evaluate(trials: Mapping[int, Axes]) -> dict[int, list[Record]]:
        batch = [
            (number, replace(job, folder=f"trial{number}-{job.folder}"))
            for number, axes in trials.items()
            for job in jobs_of(axes)
        ]
        planned.extend(jobs := [job for _, job in batch])
        plan_sweep(sweep.model_copy(update={"jobs": [job.planned for job in planned]}), jobs, worker)
        records = zip(batch, run_jobs(jobs, worker, launcher), strict=True)
        by_trial: dict[int, list[Record]] = {number: [] for number in trials}
        for (number, _), record in records:
            by_trial[number].append(record)
        return by_trial

    with worker.reader:
        check_inputs(jobs_of(search.example), worker)
        with sweep_turn([], worker):
            if best := search.run(evaluate):
                best.write(worker.root)
            return Searched(best, _report(planned[0], worker))


def announce_sync(job: Job, root: Path) -> None:
    if job.config.tracking.name == "offline" and any(root.glob("wandb/offline-run-*")):
        log.info("To upload the W&B runs: wandb sync %s/offline-run-*", shlex.quote(str(root / "wandb")))


def _track(job: Job, worker: Worker) -> None:
    """Send a result that was not computed here to W&B."""
    if record := worker.folder(job).result():
        tracker = Tracker(job, worker.board)
        tracker.data = record.data_hashes.get("corpus")
        tracker.finish(record, worker.folder(job).path)
        tracker.close(failed=True)


def _report(job: Job, worker: Worker) -> "Report":
    """It is made from what is on disk, so it names the jobs that failed or were lost."""
    from nlusift.papers.analysis import report_sweep

    report, tracking = report_sweep(worker.root), job.config.tracking
    if tracking.name != "none":
        log_summary(tracking, worker.board, report.summary, failed=report.failed)
        if tracking.view:
            from nlusift.runs.tracking.view import save_view

            save_view(tracking, worker.board)
        announce_sync(job, worker.root)
    return report
