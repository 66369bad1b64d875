import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nlusift.api._sweep import Searched, paper_figures, run_and_report, search_and_report, write_job_page
from nlusift.config.overrides import Axes, as_word, parse_overrides
from nlusift.config.resources import CHECKOUT, EXPERIMENTS
from nlusift.errors import UserError
from nlusift.papers.costs import published_seconds
from nlusift.papers.published import Published
from nlusift.papers.tables import Table, table_jobs, table_names
from nlusift.runs.dry_run import DryRun, dry_run
from nlusift.runs.execution import CorpusWorker, Worker
from nlusift.runs.identity import bears_on_result
from nlusift.runs.jobs import Job
from nlusift.runs.record import Sweep
from nlusift.runs.request import Options, read_request
from nlusift.runs.store import Store
from nlusift.runs.sweep import check_folders
from nlusift.runs.tracking.runs import Board

if TYPE_CHECKING:
    from nlusift.report.sweep import Report


class TableOptions(Options):
    scale: str = "cpu"
    resume: Literal["published"] | None = None
    publish: bool = False


@dataclass(frozen=True)
class Tables:
    titles: dict[str, str]

    def __str__(self) -> str:
        return "\n".join(f"{name:<19}{title}" for name, title in self.titles.items())


def reproduce(*overrides: str) -> "Tables | Report | Searched | DryRun | str":
    """Run a table's sweep and report it beside the paper's figures. With no TABLE, list the tables.

    nlusift reproduce TABLE [key=value ...]

    scale=            cpu (default): what two cores can do; paper: the paper's models and sizes;
                      subset (selection-table2 only): the paper's model on agnews_subset
    seed=, dataset=,  values that the table has narrow it to their jobs, as does dataset.pool=; other values,
    model=, ...       and any other GROUP.KEY=, replace the table's own (see `nlusift run --help`)
    out=              default: outputs/TABLE/SCALE
    store=, launcher=, tracking=, dry_run=, --cfg job and Hydra's other flags   as for `nlusift run`
    resume=published  take the committed results, and run only the jobs that they lack; W&B gets them all
    publish=true      add each finished job to the committed results (in a checkout; the table's own jobs only)

    Example: nlusift reproduce demo
             nlusift reproduce selection-table2 dataset=snips seed=0,1 launcher=joblib
    """
    if not overrides:
        return Tables({name: Table.read(name).title for name in table_names()})
    words = parse_overrides(overrides, multirun=True, positional=1)
    if not words.positional:
        raise UserError(f"Name a table first: one of {', '.join(table_names())}.")
    table = Table.read(words.positional[0])
    request = read_request(words, TableOptions)
    options, launcher = request.options, request.launcher
    chosen = table_jobs(table, options.scale, request.axes, request.composer, launcher)
    if request.prints_only:
        return request.printed([job.config.origin.values for job in chosen.jobs])
    if options.publish and (CHECKOUT is None or chosen.changed):
        raise UserError("publish=true needs a source checkout, and jobs with the table's own settings and seeds.")

    jobs, whole = chosen.jobs, not chosen.changed and len(chosen.jobs) == len(chosen.own)
    out = options.out or Path(
        "outputs", table.name, options.scale + ("" if whole else f"-{request.default_name(jobs)}")
    )
    if out.resolve().is_relative_to(EXPERIMENTS):
        raise UserError(f"{out} is among the committed results, which only publish=true writes. Give another out=.")
    notes = [*table.notes, *table.scales[options.scale].notes]
    sweep = Sweep(jobs=[job.planned for job in jobs], table=table.name, scale=options.scale, notes=notes)
    published = Published(EXPERIMENTS / table.name / "results" / options.scale, sweep, chosen.own)
    if chosen.changed:
        given = " ".join(_changes(words.axes))
        sweep = sweep.model_copy(update={"notes": [*notes, f"Not the table's own settings: {given}"]})

    after = functools.partial(_after_job, published if options.publish else None)
    board = Board(out, title=f"{table.name}-{options.scale}", paper=functools.partial(paper_figures, table.name))
    worker = (Worker if table.trains else CorpusWorker)(Store(options.store), board, after)
    check_folders(jobs, worker)
    restored = {
        job.folder: functools.partial(published.restore, job, worker.folder(job))
        for job in jobs
        if options.resume and published.result(job)
    }
    if options.dry_run:
        untrained = restored if table.trains else [job.folder for job in jobs]
        return dry_run(jobs, worker.store, out, published_seconds, untrained)
    if request.search:

        def jobs_of(axes: Axes) -> list[Job]:
            return table_jobs(table, options.scale, axes, request.composer, launcher).jobs

        return search_and_report(request.search, sweep, jobs_of, worker, launcher)
    try:
        return run_and_report(sweep, jobs, worker, launcher, restored)
    finally:
        if options.publish and published.root.exists():
            published.finish()


def _changes(axes: Axes) -> Iterator[str]:
    for key, values in axes.items():
        if key == "seed" or bears_on_result(key):
            yield f"{key}={','.join(as_word('', value)[1:] for value in values) or 'searched'}"


def _after_job(published: Published | None, job: Job, folder: Path) -> None:
    if published is not None:
        published.add(job, folder)
    if job.cell.model:
        write_job_page(job, folder)
