"""What a sweep would do: its jobs, the stages that are stored already, and the time the others should take."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from nlusift.runs import pipeline
from nlusift.runs.inputs import Reader
from nlusift.runs.jobs import Job
from nlusift.runs.store import Store


@dataclass(frozen=True)
class JobPlan:
    job: str
    cached: list[str]
    to_compute: list[str]
    """Stages shared with an earlier job are left to that job."""
    seconds: float | None
    """None where a stage has no estimate."""


@dataclass(frozen=True)
class DryRun:
    out: Path
    jobs: list[JobPlan]

    def __str__(self) -> str:
        rows = [("job", "cached", "expected", "to compute")]
        for plan in self.jobs:
            rows.append((plan.job, str(len(plan.cached)), _clock(plan.seconds), ", ".join(plan.to_compute) or "-"))
        width = max(len(row[0]) for row in rows)
        table = "\n".join(f"{job:<{width}}  {cached:>6}  {time:>8}  {stages}" for job, cached, time, stages in rows)
        known = [plan.seconds for plan in self.jobs if plan.seconds is not None]
        unknown = len(self.jobs) - len(known)
        time = _clock(sum(known)) + " one after another" + f", and {unknown} not yet timed" * bool(unknown)
        if not known:
            time = "unknown until similar stages have run"
        waiting = sum(bool(plan.to_compute) for plan in self.jobs)
        total = f"Jobs: {len(self.jobs)}, {waiting} with work to do. Expected time: {time}."
        return f"{table}\n{total}\nNothing was run. Results would go to {self.out}"


def dry_run(jobs: Sequence[Job], store: Store, out: Path, untrained: Collection[str] = ()) -> DryRun:
    """`untrained` names the jobs that need no stage, such as those with a published result."""
    plans, claimed, reader = [], set(), Reader()
    for job in jobs:
        stages = [] if job.folder in untrained else pipeline.plan(job.config, store, reader)
        new = [stage for stage in stages if not stage.cached and stage.key not in claimed]
        claimed |= {stage.key for stage in new}
        times = [stage.seconds for stage in new if stage.seconds is not None]
        cached = [stage.name for stage in stages if stage.cached]
        seconds = sum(times) if len(times) == len(new) else None
        plans.append(JobPlan(job.folder, cached, [stage.name for stage in new], seconds))
    reader.release()
    return DryRun(out, plans)


def _clock(seconds: float | None) -> str:
    return "?" if seconds is None else str(timedelta(seconds=round(seconds)))
