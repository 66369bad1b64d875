"""A table's committed results: each run's record and counts, and none of a corpus's text.

A job that finishes adds a folder of its own, which readers prefer to the pack. The command then packs those folders.
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from nlusift.errors import UserError
from nlusift.runs.folder import JobFolder
from nlusift.runs.jobs import Job
from nlusift.runs.packed import Result, find_result, read_pack, write_pack
from nlusift.runs.record import Record, Sweep


@dataclass(frozen=True)
class Published:
    root: Path
    sweep: Sweep
    """The table, its scale and its notes."""
    own: Sequence[Job]

    def result(self, job: Job) -> Result | None:
        """The job's result, unless the table's settings have changed since it was published."""
        try:
            found = find_result(self.root / job.folder)
        except (FileNotFoundError, UserError):
            return None
        current = found and found.record.status == "finished" and job.config.produced(found.record)
        return found if current else None

    def restore(self, job: Job, folder: JobFolder) -> bool:
        """Give a job its published result, unless it has one of its own. False if it still has to run."""
        if (found := self.result(job)) is None:
            return False
        with folder.draft() as draft:
            if not ((own := folder.result()) and job.config.produced(own)):
                found.write_counts(draft)
                folder.replace(found.record, draft)
        return True

    def add(self, job: Job, source: Path) -> None:
        found = Result.read(source)
        found.record.config.pop("tracking", None)
        with self._turn():
            found.write_counts(self.root / job.folder)
            found.record.write(self.root / job.folder)

    def finish(self) -> None:
        """Pack the jobs' folders, and make `sweep.json` and `summary.csv` agree with the records."""
        from nlusift.papers.analysis import analyse

        with self._turn():
            self._pack()
            jobs = [job.planned for job in self.own if self.result(job)]
            notes = list(self.sweep.notes)
            if len(jobs) < len(self.own):
                notes.append(f"{len(jobs)} of the table's {len(self.own)} jobs have been run.")
            self.sweep.model_copy(update={"jobs": jobs, "notes": notes}).write(self.root)
            analyse(self.root).write_summary(self.root / "summary.csv")

    def _pack(self) -> None:
        loose = {path.parent.name: Result.read(path.parent) for path in self.root.glob(f"*/{Record.FILE}")}
        if loose:
            write_pack({**read_pack(self.root), **loose}, self.root)
        for name in loose:
            shutil.rmtree(self.root / name)

    def _turn(self) -> FileLock:
        """Jobs and commands that publish one table take turns."""
        return FileLock(self.root.parent / ".lock")
