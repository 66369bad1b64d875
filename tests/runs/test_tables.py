import json
import socket
import zipfile
from pathlib import Path

import polars as pl
import pytest

from nlusift import api
from nlusift.config.compose import Composer
from nlusift.config.overrides import parse_overrides
from nlusift.errors import UserError
from nlusift.papers.tables import Table, table_jobs, table_names
from nlusift.runs.launch import Launcher
from nlusift.runs.packed import read_pack
from nlusift.runs.record import Record

COMPOSER = Composer()
TINY = """
title: Two arms
notes: [A made-up table.]
scales:
  cpu:
    notes: [Smaller than the paper.]
    sweeps:
      - model=slot_gated model.epochs=1 split=base selection=none,random seed=0,1 tracking=none
      - model=att_birnn split=base seed=0 tracking=none
"""


@pytest.fixture
def results(stand_in, workspace, monkeypatch):
    """Where the table `tiny` publishes."""
    (workspace / "experiments/tiny").mkdir(parents=True)
    (workspace / "experiments/tiny/sweep.yaml").write_text(TINY)
    for module in ("nlusift.papers.tables", "nlusift.api._reproduce"):
        monkeypatch.setattr(f"{module}.EXPERIMENTS", workspace / "experiments")
    return workspace / "experiments/tiny/results/cpu"


@pytest.mark.parametrize("name", table_names())
def test_every_tables_jobs_compose_into_folders_of_their_own(name):
    table = Table.read(name)
    assert set(table.scales) >= {"cpu", "paper"}
    for scale in table.scales:
        jobs = table_jobs(table, scale, {}, COMPOSER, Launcher()).jobs
        assert len({job.folder for job in jobs}) == len(jobs) > 0
    assert name in str(api.reproduce())


@pytest.mark.parametrize(
    ("words", "expected", "changed"),
    [
        ("seed=1", ["slot_gated none 1", "slot_gated random 1"], False),
        ("model=att_birnn", ["att_birnn none 0"], False),
        ("selection=none seed=0", ["slot_gated none 0", "att_birnn none 0"], False),
        ("seed=7", ["slot_gated none 7", "slot_gated random 7", "att_birnn none 7"], True),
        ("model=bert_tiny seed=0", ["bert_tiny none 0", "bert_tiny random 0"], True),
        ("model=att_birnn model.epochs=99", ["att_birnn none 0"], True),
    ],
)
def test_overrides_narrow_a_table_to_values_it_has_and_replace_the_others(results, words, expected, changed):
    chosen = table_jobs(Table.read("tiny"), "cpu", parse_overrides(words.split()).axes, COMPOSER, Launcher())
    assert [f"{job.cell.model} {job.cell.arm} {job.config.seed}" for job in chosen.jobs] == expected
    assert chosen.changed == changed


@pytest.mark.parametrize("pool", ["traffic", "slurp"])
def test_a_pool_that_a_table_has_narrows_it(pool):
    wanted = parse_overrides([f"dataset.pool={pool}", "seed=0"]).axes
    chosen = table_jobs(Table.read("selection-table3"), "cpu", wanted, COMPOSER, Launcher())
    assert not chosen.changed
    assert {job.folder for job in chosen.jobs} == {
        job.folder for job in chosen.own if job.cell.pool == pool and job.config.seed == 0
    }


def test_changed_settings_are_said_and_cannot_be_published(results, workspace):
    api.reproduce("tiny", "model=att_birnn", "model.epochs=99", "out=out")
    assert json.loads((workspace / "out/sweep.json").read_text())["notes"] == [
        "A made-up table.",
        "Smaller than the paper.",
        "Not the table's own settings: model=att_birnn model.epochs=99",
    ]
    with pytest.raises(UserError, match="table's own settings"):
        api.reproduce("tiny", "model.epochs=99", "publish=true")
    assert not results.exists()


def test_published_parts_merge_and_hold_no_text_path_or_host(results, workspace):
    api.reproduce("tiny", "model=slot_gated", "seed=0", "publish=true", "runtime.threads=1")
    api.reproduce("tiny", "seed=1", "publish=true", f"store={workspace / 'elsewhere'}")
    sweep = json.loads((results / "sweep.json").read_text())
    assert len(sweep["jobs"]) == 4
    assert sweep["notes"][-1] == "4 of the table's 5 jobs have been run."
    assert pl.read_csv(results / "summary.csv").filter(metric="intent_acc")["mean"].to_list() == [0.875, 0.875]
    files = [path for path in results.rglob("*") if path.is_file()]
    assert {path.name for path in files} == {"sweep.json", "summary.csv", "runs.zip"}
    with zipfile.ZipFile(results / "runs.zip") as pack:
        contents = [*map(pack.read, pack.namelist()), *(path.read_bytes() for path in files)]
    for private in (str(workspace), f'"{socket.gethostname()}"', "play jazz"):
        assert not any(private.encode() in content for content in contents)


def test_a_job_is_published_as_it_finishes_and_a_failed_one_never(results, stand_in):
    stand_in.failing_seeds = {1}
    assert api.reproduce("tiny", "selection=random", "publish=true").failed
    assert list(read_pack(results)) == ["demo-slot_gated-random-n100-seed0"]


def test_only_resume_reads_published_records_and_only_current_ones(results, stand_in):
    api.reproduce("tiny", "model=slot_gated", "selection=none", "publish=true")
    stand_in.ran.clear()
    assert not api.reproduce("tiny", "model=slot_gated", "resume=published").failed
    assert stand_in.ran == [("random", 0), ("random", 1)]
    stand_in.ran.clear()
    api.reproduce("tiny", "model=slot_gated", "selection=none", "seed=0")
    (results.parents[1] / "sweep.yaml").write_text(TINY.replace("epochs=1", "epochs=2"))
    api.reproduce("tiny", "selection=none", "seed=1", "resume=published")
    assert stand_in.ran == [("none", 0), ("none", 1)]


@pytest.mark.real_data
def test_the_corpus_table_has_the_papers_vocabularies(workspace):
    summary = api.reproduce("sparseemb-table1", "out=out").summary.filter(metric="vocabulary")
    assert len({Record.read(folder).data_hashes["corpus"] for folder in Path("out").glob("*-seed0")}) == 2
    assert summary.select("dataset", "mean").rows() == [("atis", 722), ("snips", 11_241)]
