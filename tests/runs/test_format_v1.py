"""A run on the synthetic demo corpus, kept as format version 1 wrote it, with its first 20 predictions:

nlusift run model=slot_gated model.embedding_size=8 model.hidden_size=8 model.epochs=4 model.lr=0.03 tracking=none
"""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from nlusift import api
from nlusift.config.compose import Composer
from nlusift.config.overrides import parse_overrides
from nlusift.config.resources import EXPERIMENTS
from nlusift.papers.analysis import report_sweep
from nlusift.papers.tables import Table, table_jobs
from nlusift.runs.expand import configure
from nlusift.runs.jobs import name_jobs
from nlusift.runs.launch import Launcher
from nlusift.runs.packed import read_pack
from nlusift.runs.record import Record

RUN = Path(__file__).parent / "format_v1"


def test_a_version_1_record_is_still_reported(tmp_path):
    recorded = json.loads((RUN / "result.json").read_text())
    assert recorded["format_version"] == 1
    summary = report_sweep(RUN, tmp_path).summary.filter(metric="intent_acc")
    assert summary["mean"].to_list() == [pytest.approx(recorded["metrics"]["test"]["intent_acc"])]


def test_a_version_1_model_still_predicts_what_it_did():
    from nlusift.models.checkpoint import load

    then = [json.loads(line)["predicted"] for line in (RUN / "predictions.jsonl").read_text().splitlines()]
    now = load(RUN).predict([row["text"] for row in then])
    assert [row.intent for row in now] == [row["intent"] for row in then]
    assert [row.extra["confidence"] for row in now] == pytest.approx([row["confidence"] for row in then], abs=1e-4)


SWEEP = Path(__file__).parent / "sweep_v1"
"""The records, counts and table that format version 1 wrote for `SWEEP_WORDS`."""
SWEEP_WORDS = [
    *("-m", "dataset=demo", "model=slot_gated", "model.embedding_size=8", "model.hidden_size=8", "model.epochs=4"),
    *("split.size=200", "selection=none,random", "selection.n=40", "seed=0,1", "tracking=none"),
]


def test_a_version_1_sweep_gives_the_table_that_it_gave(tmp_path):
    report = report_sweep(SWEEP, tmp_path)
    then, now = (pl.read_csv(folder / "summary.csv") for folder in (SWEEP, tmp_path))
    assert not report.failed
    assert_frame_equal(now.select(then.columns).drop("notes"), then.drop("notes"), abs_tol=1e-6)


def test_a_version_1_sweep_is_still_the_experiment_of_its_command_and_takes_more_seeds(stand_in):
    jobs = name_jobs(configure([parse_overrides(SWEEP_WORDS).axes], Composer(), Launcher()))
    assert [job.config.produced(Record.read(SWEEP / job.folder)) for job in jobs] == [True] * 4

    shutil.copytree(SWEEP, "sweep")
    stand_in.corpus_hash = Record.read(SWEEP / jobs[0].folder).data_hashes["corpus"]
    report = api.run(*(word.replace("seed=0,1", "seed=1,2") for word in SWEEP_WORDS), "out=sweep")
    assert [sorted(group.runs) for group in report.groups] == [[0, 1, 2]] * 2


@pytest.mark.parametrize(
    "folder", sorted(EXPERIMENTS.glob("*/results/*/")), ids=lambda path: "-".join(path.parts[-3::2])
)
def test_the_published_records_are_current(folder):
    own = table_jobs(Table.read(folder.parts[-3]), folder.name, {}, Composer(), Launcher()).own
    jobs = {job.folder: job for job in own}
    assert (published := read_pack(folder))
    assert [name for name, result in published.items() if not jobs[name].config.produced(result.record)] == []
