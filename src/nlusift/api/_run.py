import functools
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nlusift.errors import UserError

if TYPE_CHECKING:
    from nlusift.api._sweep import Searched
    from nlusift.report.sweep import Report
    from nlusift.runs.dry_run import DryRun
    from nlusift.runs.record import Record


@dataclass(frozen=True)
class Run:
    folder: Path
    record: "Record"

    def __str__(self) -> str:
        lines = [
            f"{test_set}: " + ", ".join(f"{name} {value:.4f}" for name, value in metrics.items())
            for test_set, metrics in self.record.metrics.items()
        ]
        if self.record.useful_vocab is not None:
            lines.append(f"useful vocabulary: {self.record.useful_vocab:.1%}")
        lines += self.record.notes
        if self.record.from_store:
            lines.append(self.record.from_store_note)
        lines.append(f"The model, its predictions and a page are in {self.folder}")
        if self.record.cell.dataset == "files":
            folder = shlex.quote(str(self.folder))
            lines.append(f"Next: nlusift compare OLD {folder}, or select or export with checkpoint={folder}")
        return "\n".join(lines)


def run(*overrides: str) -> "Run | Report | Searched | DryRun | str":
    """Run one experiment, or with -m a sweep over every combination of comma-separated values.

    dataset=     demo (default), snips, atis, agnews, agnews_subset, massive, banking77, clinc150, hwu64, or
                 files with dataset.train= and optionally .valid= .test= .pool=
    model=       sentence (default for files), frozen, distilbert (default for the others), bert_tiny, ic_ner,
                 att_birnn, slot_gated
    split=       all (default), or base (default when a selection needs a pool); split.size=
    selection=   none (default), guarded, clean, herding, badge, greedy, diversity, random, margin, all;
                 selection.n= is the number of picks, and alone it means guarded
    sparsity=    none (default), sparse_emb, sparse_emb_paper, sparse_emb_sized, sanitize, compress, robust,
                 export, or a control: frequency, no_penalty, unknown_vector, word_dropout
    seed=        0 (default); in a sweep 0,1,2 or 'range(5)'
    GROUP.KEY=   any setting of a group, such as model.epochs=3 or runtime.threads=1
    trainer=     Lightning's Trainer: default, cpu, gpu, ddp; trainer.accumulate_grad_batches=2 and the like
    callbacks=   none (default), early_stopping, model_checkpoint, or '[A,B]'; logger= none (default), csv, tensorboard
    ckpt_path=   a Lightning checkpoint that the first fit goes on from
    tracking=    W&B: offline (default), online, none
    launcher=    basic (default), joblib (launcher.n_jobs=), slurm (launcher.partition=)
    out=         the run's folder; with -m, it holds a folder per job (default: under outputs/)
    store=       where finished stages are kept (default: $NLUSIFT_STORE, else outputs/store)
    dry_run=true list the jobs, what is cached and the expected time
    +experiment= several of these choices under one name, such as quick
    hydra/sweeper=optuna   search 'KEY=interval(A,B)' and lists on a validation metric (optimized_metric=)
    --config-dir DIR   more configs of your own, as DIR/GROUP/NAME.yaml; --config-name NAME starts from DIR/NAME.yaml
    --cfg job    print the config, with --resolve its interpolations filled in; --info tells where it came from

    The same command goes on where it stopped, and computes only what is missing.

    Example: nlusift run -m dataset=demo model=slot_gated selection=none,random,diversity seed=0,1,2
    """
    # Imported here, so that --help is quick.
    from nlusift.api._sweep import announce_sync, paper_figures, run_and_report, search_and_report, write_job_page
    from nlusift.config.overrides import Axes, parse_overrides
    from nlusift.runs.dry_run import dry_run
    from nlusift.runs.execution import Worker
    from nlusift.runs.expand import configure, job_values
    from nlusift.runs.jobs import Job, name_jobs
    from nlusift.runs.record import Sweep
    from nlusift.runs.request import Options, read_request
    from nlusift.runs.store import Store
    from nlusift.runs.sweep import check_folders, check_inputs, run_jobs
    from nlusift.runs.tracking.runs import Board

    request = read_request(parse_overrides(overrides), Options)
    options, composer, launcher = request.options, request.composer, request.launcher
    if request.prints_only:
        return request.printed(job_values([request.axes], composer))

    def jobs_of(axes: Axes) -> list[Job]:
        return name_jobs(configure([axes], composer, launcher))

    jobs = jobs_of(request.axes)
    out = options.out or Path("outputs", "sweeps" if request.multirun else "runs", request.default_name(jobs))
    board = Board(out, single=not request.multirun, paper=functools.partial(paper_figures, None))
    worker = Worker(Store(options.store), board, write_job_page)
    check_folders(jobs, worker)
    if options.dry_run:
        from nlusift.papers.costs import published_seconds

        return dry_run(jobs, worker.store, out, published_seconds)
    if request.search:
        return search_and_report(request.search, Sweep(jobs=[]), jobs_of, worker, launcher)
    if request.multirun:
        return run_and_report(Sweep(jobs=[job.planned for job in jobs]), jobs, worker, launcher, {})
    with worker.reader:
        check_inputs(jobs, worker)
        (record,) = run_jobs(jobs, worker, launcher)
    if record.status == "failed":
        raise UserError(record.error)
    announce_sync(jobs[0], out)
    return Run(out, record)
