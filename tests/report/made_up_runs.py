"""Records of made-up runs, whose figures a test can work out on paper."""

import numpy as np
import polars as pl

from nlusift.metrics.counts import COUNT_COLUMNS
from nlusift.runs.record import COUNTS_FILE, Cell, PlannedJob, Record, Sweep


def counts_of(right, source=None):
    """Counts of utterances with one slot each, which is right where the intent is."""
    right = np.asarray(right, dtype=np.int32)
    columns = dict.fromkeys(COUNT_COLUMNS, right) | {"slots_gold": right * 0 + 1, "slots_predicted": right * 0 + 1}
    columns |= {"semer_errors": 2 * (1 - right), "semer_labels": right * 0 + 2}
    source = np.arange(len(right)) if source is None else source
    return pl.DataFrame(columns).with_columns(domain=pl.lit(""), source=pl.Series(source, dtype=pl.Int32))


def first(right, of=1000):
    return np.arange(of) < right


def write_run(folder, arm, seed, right, *, cell=None, config=None, test_set="test", **fields):
    """A finished run that gets the utterances `right` right, in a folder of its own under `folder`."""
    cell = Cell(**{"dataset": "toy", "model": "slot_gated", "arm": arm} | (cell or {}))
    settings = {"dataset": {"name": cell.dataset}, "model": {"name": cell.model}, "selection": {"name": arm}}
    for group, values in (config or {}).items():
        settings[group] = settings.get(group, {}) | values
    accuracy = float(np.mean(right))
    metrics = {test_set: {"intent_acc": accuracy, "slot_f1": accuracy, "semer": 1 - accuracy}}
    fields = {"status": "finished", "metrics": metrics} | fields
    place = folder / f"{arm}-{seed}-{len(list(folder.glob('*')))}"
    Record(cell=cell, seed=seed, config=settings | {"seed": seed}, **fields).write(place)
    counts_of(right).with_columns(test_set=pl.lit(test_set)).write_parquet(place / COUNTS_FILE)
    return place


def write_sweep(folder, *extra, **fields):
    """A plan of the runs now in the folder, and of any extra jobs."""
    records = {path.parent.name: Record.read(path.parent) for path in sorted(folder.glob(f"*/{Record.FILE}"))}
    jobs = [PlannedJob(folder=name, cell=record.cell, seed=record.seed) for name, record in records.items()]
    Sweep(jobs=[*jobs, *extra], **fields).write(folder)
