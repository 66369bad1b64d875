from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nlusift.api._sweep import Options, announce_sync, run_and_report, write_job_page
from nlusift.config.overrides import parse_overrides
from nlusift.errors import UserError
from nlusift.runs.expand import configure
from nlusift.runs.jobs import default_name, name_jobs
from nlusift.runs.record import Record, Sweep

if TYPE_CHECKING:
    from nlusift.report.sweep import Report
    from nlusift.runs.dry_run import DryRun


@dataclass(frozen=True)
class Run:
    folder: Path
    record: Record

    def __str__(self) -> str:
        lines = [
            f"{test_set}: " + ", ".join(f"{name} {value:.4f}" for name, value in metrics.items())
            for test_set, metrics in self.record.metrics.items()
        ]
        if self.record.useful_vocab is not None:
            lines.append(f"useful vocabulary: {self.record.useful_vocab:.1%}")
        return "\n".join([*lines, *self.record.notes, f"The model, its predictions and a page are in {self.folder}"])


def run(*overrides: str) -> "Run | Report | DryRun":
    """Run one experiment, or with -m a sweep over every combination of comma-separated values.

    dataset=     demo (default), snips, atis, agnews, agnews_subset, massive, or
                 files with dataset.train= and optionally .valid= .test= .pool=
    model=       distilbert (default), bert_tiny, ic_ner, att_birnn, slot_gated
    split=       all (default), or base (default when a selection needs a pool); split.size=
    selection=   none (default), guarded, greedy, diversity, random, margin, all;
                 selection.n= is the number of picks, and alone it means guarded
    sparsity=    none (default), sparse_emb, sparse_emb_paper, sparse_emb_sized, sanitize, compress, robust,
                 or a control: frequency, no_penalty, unknown_vector, word_dropout
    seed=        0 (default); in a sweep 0,1,2 or 'range(5)'
    GROUP.KEY=   any setting of a group, such as model.epochs=3 or runtime.threads=1
    tracking=    W&B: offline (default), online, none
    launcher=    basic (default), joblib (launcher.n_jobs=), slurm (launcher.partition=)
    out=         the run's folder; with -m, it holds a folder per job (default: under outputs/)
    store=       where finished stages are kept (default: $NLUSIFT_STORE, else outputs/store)
    dry_run=true list the jobs, what is cached and the expected time
    --config-dir DIR   more configs of your own, as DIR/GROUP/NAME.yaml

    The same command goes on where it stopped, and computes only what is missing.

    Example: nlusift run -m dataset=demo model=slot_gated selection=none,random,diversity seed=0,1,2
    """
    words = parse_overrides(overrides)
    options, composer, launcher = Options.take(words)
    jobs = name_jobs(configure([words.axes], composer, launcher))
    out = options.out or Path("outputs", "sweeps" if words.multirun else "runs", default_name(jobs))

    from nlusift.runs.dry_run import dry_run
    from nlusift.runs.execution import Worker
    from nlusift.runs.store import Store
    from nlusift.runs.sweep import begin_sweep, check_folders, run_jobs

    worker = Worker(Store(options.store), out, write_job_page, single=not words.multirun)
    check_folders(jobs, worker)
    if options.dry_run:
        return dry_run(jobs, worker.store, out)
    if words.multirun:
        begin_sweep(Sweep(jobs=[job.planned for job in jobs]), jobs, worker)
        return run_and_report(jobs, worker, launcher)
    (record,) = run_jobs(jobs, worker, launcher)
    if record.status == "failed":
        raise UserError(record.error)
    announce_sync(jobs[0], out)
    return Run(out, record)
