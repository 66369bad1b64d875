import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nlusift.api._sweep import Options, run_and_report, write_job_page
from nlusift.config.overrides import parse_overrides
from nlusift.config.resources import CHECKOUT, EXPERIMENTS
from nlusift.errors import UserError
from nlusift.papers.published import Published
from nlusift.papers.tables import Table, table_jobs, table_names
from nlusift.runs.config import METHOD_GROUPS
from nlusift.runs.jobs import Job, default_name
from nlusift.runs.record import Sweep

if TYPE_CHECKING:
    from nlusift.report.sweep import Report
    from nlusift.runs.dry_run import DryRun


class TableOptions(Options):
    scale: str = "cpu"
    resume: Literal["published"] | None = None
    publish: bool = False


@dataclass(frozen=True)
class Tables:
    titles: dict[str, str]

    def __str__(self) -> str:
        return "\n".join(f"{name:<19}{title}" for name, title in self.titles.items())


def reproduce(*overrides: str) -> "Tables | Report | DryRun":
    """Run a table's sweep and report it beside the paper's figures. With no TABLE, list the tables.

    nlusift reproduce TABLE [key=value ...]

    scale=            cpu (default): what two cores can do; paper: the paper's models and sizes;
                      subset (selection-table2 only): the paper's model on agnews_subset
    seed=, dataset=,  values that the table has narrow it to their jobs, as does dataset.pool=; other values,
    model=, ...       and any other GROUP.KEY=, replace the table's own (see `nlusift run --help`)
    out=              default: outputs/TABLE/SCALE
    store=, launcher=, tracking=, dry_run=   as for `nlusift run`
    resume=published  take the committed results, and run only the jobs that they lack
    publish=true      add each finished job to the committed results (in a checkout; the table's own jobs only)

    Example: nlusift reproduce demo
             nlusift reproduce selection-table2 dataset=snips seed=0,1 launcher=joblib
    """
    if not overrides:
        return Tables({name: Table.read(name).title for name in table_names()})
    names = [word for word in overrides if "=" not in word and not word.startswith("-")]
    if not names:
        raise UserError(f"Name a table first: one of {', '.join(table_names())}.")
    table = Table.read(names[0])
    rest = list(overrides)
    rest.remove(table.name)
    words = parse_overrides(rest, multirun=True)
    options, composer, launcher = TableOptions.take(words)
    chosen = table_jobs(table, options.scale, words.axes, composer, launcher)
    if options.publish and (CHECKOUT is None or chosen.changed):
        raise UserError("publish=true needs a source checkout, and jobs with the table's own settings and seeds.")

    from nlusift.runs.dry_run import dry_run
    from nlusift.runs.execution import CorpusWorker, Worker
    from nlusift.runs.store import Store
    from nlusift.runs.sweep import begin_sweep, check_folders

    jobs, whole = chosen.jobs, not chosen.changed and len(chosen.jobs) == len(chosen.own)
    out = options.out or Path("outputs", table.name, options.scale + ("" if whole else f"-{default_name(jobs)}"))
    if out.resolve().is_relative_to(EXPERIMENTS):
        raise UserError(f"{out} is among the committed results, which only publish=true writes. Give another out=.")
    notes = [*table.notes, *table.scales[options.scale].notes]
    sweep = Sweep(jobs=[job.planned for job in jobs], table=table.name, scale=options.scale, notes=notes)
    published = Published(EXPERIMENTS / table.name / "results" / options.scale, sweep, chosen.own)
    if chosen.changed:
        given = [
            word for word in rest if word.lstrip("+").replace("=", ".").partition(".")[0] in (*METHOD_GROUPS, "seed")
        ]
        sweep = sweep.model_copy(update={"notes": [*notes, f"Not the table's own settings: {' '.join(given)}"]})

    after = functools.partial(_after_job, published if options.publish else None)
    worker = (Worker if table.trains else CorpusWorker)(Store(options.store), out, after)
    check_folders(jobs, worker)
    if options.dry_run:
        untrained = [job.folder for job in jobs if not table.trains or (options.resume and published.result(job))]
        return dry_run(jobs, worker.store, out, untrained)
    begin_sweep(sweep, jobs, worker)
    if options.resume:
        jobs = [job for job in jobs if not published.restore(job, worker.folder(job))]
    try:
        return run_and_report(jobs, worker, launcher)
    finally:
        if options.publish and published.root.exists():
            published.finish()


def _after_job(published: Published | None, job: Job, folder: Path) -> None:
    if published is not None:
        published.add(job, folder)
    if job.cell.model:
        write_job_page(job, folder)
