"""A table's committed results: each run's record and counts, and none of a corpus's text."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nlusift.atomic import atomic
from nlusift.runs.folder import JobFolder
from nlusift.runs.jobs import Job
from nlusift.runs.record import COUNTS_FILE, Record, Sweep


@dataclass(frozen=True)
class Published:
    root: Path
    sweep: Sweep
    """The table, its scale and its notes."""
    own: Sequence[Job]

    def record(self, job: Job) -> Record | None:
        """The job's record, unless the table's settings have changed since it was published."""
        record = JobFolder(self.root / job.folder).record()
        return record if record and record.status == "finished" and job.config.produced(record.config) else None

    def restore(self, job: Job, folder: JobFolder) -> bool:
        """Give a job its published result, unless it has one of its own. False if it still has to run."""
        if (record := self.record(job)) is None:
            return False
        with folder.draft() as draft:
            if not ((own := folder.record()) and own.status == "finished"):
                _copy_counts(self.root / job.folder, draft)
                folder.replace(record, draft)
        return True

    def add(self, job: Job, source: Path) -> None:
        record = Record.read(source)
        record.config.pop("tracking", None)
        _copy_counts(source, self.root / job.folder)
        record.write(self.root / job.folder)
        self.list_jobs()

    def list_jobs(self) -> None:
        """Make `sweep.json` name the records that are there, and say if they are fewer than the table has."""
        jobs = [job.planned for job in self.own if self.record(job)]
        partial = [f"{len(jobs)} of the table's {len(self.own)} jobs have been run."] * (len(jobs) < len(self.own))
        self.sweep.model_copy(update={"jobs": jobs, "notes": self.sweep.notes + partial}).write(self.root)


def _copy_counts(source: Path, target: Path) -> None:
    if (source / COUNTS_FILE).exists():
        with atomic(target / COUNTS_FILE) as draft:
            shutil.copyfile(source / COUNTS_FILE, draft)
