"""What a sweep would do: its jobs, the stages that are stored already, and the time the others should take."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from nlusift.runs import pipeline
from nlusift.runs.config import RunConfig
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
    at_least: float
    """The sum over the stages that have one."""


@dataclass(frozen=True)
class DryRun:
    out: Path
    jobs: list[JobPlan]
    from_published: bool = False
    """Whether some estimate comes from the published records, and not from this machine."""

    def __str__(self) -> str:
        rows = [("job", "cached", "expected", "to compute")]
        for plan in self.jobs:
            expected = f">{_clock(plan.at_least)}" if plan.seconds is None and plan.at_least else _clock(plan.seconds)
            rows.append((plan.job, str(len(plan.cached)), expected, ", ".join(plan.to_compute) or "-"))
        width = max(len(row[0]) for row in rows)
        table = "\n".join(f"{job:<{width}}  {cached:>6}  {time:>8}  {stages}" for job, cached, time, stages in rows)
        known, unknown = sum(plan.at_least for plan in self.jobs), sum(plan.seconds is None for plan in self.jobs)
        time = f"{_clock(known)} one after another"
        if unknown:
            time = (
                f"over {time}; {unknown} have stages not yet timed"
                if known
                else "unknown until similar stages have run"
            )
        if self.from_published:
            time += ", by the published records (most on one core each)"
        waiting = sum(bool(plan.to_compute) for plan in self.jobs)
        total = f"Jobs: {len(self.jobs)}, {waiting} with work to do. Expected time: {time}."
        return f"{table}\n{total}\nNothing was run. Results would go to {self.out}"


def dry_run(
    jobs: Sequence[Job],
    store: Store,
    out: Path,
    published: Callable[[RunConfig, str], float | None] = lambda config, stage: None,
    untrained: Collection[str] = (),
) -> DryRun:
    """`published` times a stage that the store has not. `untrained` names jobs that need no stage."""
    from_published = False
    plans, claimed, reader = [], set(), Reader()
    for job in jobs:
        stages = [] if job.folder in untrained else pipeline.plan(job.config, store, reader)
        new = [stage for stage in stages if not stage.cached and stage.key not in claimed]
        claimed |= {stage.key for stage in new}
        estimates = {
            stage: published(job.config, stage.name) if stage.seconds is None else stage.seconds for stage in new
        }
        from_published |= any(found != stage.seconds for stage, found in estimates.items())
        times = [found for found in estimates.values() if found is not None]
        cached = [stage.name for stage in stages if stage.cached]
        seconds = sum(times) if len(times) == len(new) else None
        plans.append(JobPlan(job.folder, cached, [stage.name for stage in new], seconds, sum(times)))
    reader.release()
    return DryRun(out, plans, from_published)


def _clock(seconds: float | None) -> str:
    return "?" if seconds is None else str(timedelta(seconds=round(seconds)))
