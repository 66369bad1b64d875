"""What `run` and `reproduce` share: their options, and the way from jobs to a report."""

import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from nlusift.config.compose import Composer, check_keys
from nlusift.config.overrides import Overrides
from nlusift.runs.jobs import Job
from nlusift.runs.launch import Launcher, LaunchError, choose_launcher
from nlusift.settings import Settings

if TYPE_CHECKING:
    from nlusift.report.sweep import Report
    from nlusift.runs.execution import Worker

log = logging.getLogger(__name__)


class Options(Settings):
    """The keys that belong to the command, and not to each job."""

    out: Path | None = None
    store: Path | None = None
    config_dir: Path | None = None
    dry_run: bool = False

    @classmethod
    def take(cls, overrides: Overrides) -> tuple[Self, Composer, Launcher]:
        options = cls.parse(overrides.take(*cls.model_fields))
        check_keys(overrides.axes, cls.model_fields)
        composer = Composer(options.config_dir)
        launcher = overrides.take(*(key for key in list(overrides.axes) if key.partition(".")[0] == "launcher"))
        return options, composer, choose_launcher(launcher, composer)


def write_job_page(job: Job, folder: Path) -> None:
    try:
        from nlusift.report.page import write_page

        write_page(folder)
    except Exception as error:  # The result stands without its page.
        log.error("The page of %s could not be written: %s", job.folder, error)


def run_and_report(jobs: Sequence[Job], worker: "Worker", launcher: Launcher) -> "Report":
    """The report is made from what is on disk, so it names the jobs that failed or were lost."""
    from nlusift.papers.analysis import report_sweep
    from nlusift.runs.sweep import run_jobs
    from nlusift.runs.tracking.runs import log_summary

    try:
        run_jobs(jobs, worker, launcher)
    except LaunchError as error:
        if not (report := report_sweep(worker.root)).failed:  # The records are an earlier run's.
            raise
        log.error("%s", error)
        return report
    report = report_sweep(worker.root)
    if jobs and (tracking := jobs[0].config.tracking).name != "none":
        log_summary(tracking, worker.root, report.summary, failed=report.failed)
        if tracking.view:
            from nlusift.runs.tracking.view import comparison_view

            log.info("The saved view: %s", comparison_view(tracking, worker.root.resolve().name).save().url)
        announce_sync(jobs[0], worker.root)
    return report


def announce_sync(job: Job, root: Path) -> None:
    if job.config.tracking.name == "offline":
        log.info("To upload the W&B runs: wandb sync %s/offline-run-*", shlex.quote(str(root / "wandb")))
