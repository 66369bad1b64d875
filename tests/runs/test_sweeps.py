import errno
import json
import math
import os
import shutil

import polars as pl
import pytest

from nlusift import api
from nlusift.cli.main import main
from nlusift.errors import UserError
from nlusift.runs.launch import JoblibLauncher, Launcher, LaunchError, SlurmLauncher

QUICK = ("model=slot_gated", "tracking=none")


def files(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if path.parts[0] != ".nlusift"}


def test_a_failed_job_stops_no_other_and_is_named(stand_in, workspace, capsys):
    stand_in.failing_seeds = {1}
    command = ["run", "-m", *QUICK, "seed=0,1,2", "out=sweep"]
    assert main(command) == 1
    assert "train.csv, line 3: no intent." in " ".join(capsys.readouterr().out.split())
    statuses = [json.loads(path.read_text())["status"] for path in sorted(workspace.glob("sweep/*/result.json"))]
    assert statuses == ["finished", "failed", "finished"]
    stand_in.failing_seeds = set()
    assert main(command) == 0
    assert pl.read_csv("sweep/summary.csv").filter(metric="intent_acc").select("mean", "seeds").row(0) == (0.75, 3)


def test_a_failure_does_not_haunt_the_next_sweep_in_its_folder(stand_in):
    stand_in.failing_seeds = {1}
    assert api.run("-m", *QUICK, "seed=0,1", "out=sweep").failed
    assert not api.run("-m", *QUICK, "seed=0,2", "out=sweep").failed


def test_an_interrupted_sweep_shows_no_result_of_earlier_settings(stand_in, workspace, monkeypatch):
    api.run("-m", *QUICK, "out=sweep")
    monkeypatch.setattr("nlusift.runs.pipeline.execute", lambda *_: os.kill(os.getpid(), 15))
    with pytest.raises(SystemExit) as caught:
        api.run("-m", *QUICK, "model.epochs=1", "out=sweep")
    assert caught.value.code == 143
    assert not list(workspace.glob("sweep/*/result.json"))
    assert files(workspace / "sweep").isdisjoint({"summary.csv", "report.md", "report.tex", "report.html"})


def test_a_full_disk_under_out_is_named(workspace, monkeypatch):
    def copy(*_):
        raise shutil.Error([("store/model", "out/model", f"[Errno 28] {os.strerror(errno.ENOSPC)}")])

    monkeypatch.setattr("nlusift.runs.pipeline.execute", copy)
    with pytest.raises(UserError, match=r"^The disk that holds mine is full\."):
        api.run(*QUICK, "out=mine")


def test_the_default_folder_follows_the_experiment_and_not_the_wording(stand_in):
    first = api.run(*QUICK, "seed=1").folder
    assert api.run("seed=1", "runtime.threads=1", *QUICK).folder == first
    assert api.run(*QUICK, "seed=1", "model.lr=0.1").folder != first


def test_a_run_replaces_the_last_runs_files_and_keeps_the_users(stand_in, workspace):
    out = workspace / "mon essai (1)"
    api.run(*QUICK, "selection=random", f"out={out.name}")
    (out / "notes.txt").write_text("mine")
    (out / "predictions/checked.jsonl").write_text("mine")
    api.run(*QUICK, f"out={out.name}")
    ours = {"result.json", "index.html", "counts.parquet", "predictions/test.jsonl"}
    assert files(out) == ours | {"notes.txt", "predictions/checked.jsonl"}


@pytest.mark.parametrize(
    ("name", "sweep"),
    [
        ("model/weights.bin", []),
        ("picks.jsonl", []),
        ("index.html", []),
        ("summary.csv", ["-m"]),
        ("sweep.json", ["-m"]),
    ],
)
def test_a_users_file_of_one_of_our_names_stops_the_run(stand_in, workspace, name, sweep):
    (workspace / "out" / name).parent.mkdir(parents=True)
    (workspace / "out" / name).write_text("mine")
    with pytest.raises(UserError, match=name.partition("/")[0]):
        api.run(*sweep, *QUICK, "out=out")
    assert (files(workspace / "out"), stand_in.ran) == ({name}, [])


def test_a_run_does_not_replace_its_own_input(stand_in):
    api.run(*QUICK, "selection=random", "out=out")
    with pytest.raises(UserError, match="is also an input"):
        api.run(*QUICK, "dataset=files", "dataset.train=out/picks.jsonl", "out=out")


def test_a_failed_run_leaves_the_last_result_in_its_folder(stand_in, workspace):
    api.run(*QUICK, "out=out")
    before = {name: (workspace / "out" / name).read_bytes() for name in files(workspace / "out")}
    stand_in.failing_seeds = {1}
    with pytest.raises(UserError, match="line 3"):
        api.run(*QUICK, "seed=1", "out=out")
    assert {name: (workspace / "out" / name).read_bytes() for name in files(workspace / "out")} == before


def test_a_record_says_what_made_it(stand_in, workspace):
    api.run(*QUICK, "model.joint=false", "selection=random", "selection.n=7", "runtime.threads=3", "seed=2", "out=out")
    record = json.loads((workspace / "out/result.json").read_text())
    assert record["cell"] == {"dataset": "demo", "model": "slot_gated-int", "arm": "random", "pool": "", "budget": 7}
    assert (record["seed"], record["config"]["model"]["joint"], record["hardware"]["threads"]) == (2, False, 3)
    assert {"nlusift", "python", "torch"} <= record["versions"].keys()


def test_a_dry_run_counts_a_shared_stage_once_and_writes_nothing(workspace):
    plan = api.run("-m", *QUICK, "selection=none,greedy,diversity", "dry_run=true")
    assert [job.to_compute for job in plan.jobs] == [
        ["fit", "evaluate"],
        ["attribute", "select", "retrain", "evaluate"],
        ["select", "retrain", "evaluate"],
    ]
    assert not list(workspace.iterdir())


@pytest.mark.parametrize("launcher", [Launcher(), JoblibLauncher(n_jobs=2)], ids=["basic", "joblib"])
def test_a_launcher_maps_in_order_and_raises_an_items_own_error(workspace, launcher, monkeypatch):
    assert launcher.map(math.sqrt, [9, 4, 1]) == [3, 2, 1]
    with pytest.raises(ValueError, match="math domain error|nonnegative"):  # noqa: RUF043
        launcher.map(math.sqrt, [-1, 4])
    assert not list(workspace.iterdir())
    monkeypatch.chdir(workspace.parent)
    assert launcher.map(os.path.abspath, ["a", "a"]) == [str(workspace.parent / "a")] * 2


def test_a_killed_worker_is_explained(workspace):
    with pytest.raises(LaunchError, match="worker was killed"):
        JoblibLauncher(n_jobs=2).map(os._exit, [9, 9])


def test_slurm_is_refused_where_there_is_none(workspace, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(UserError, match="needs Slurm's commands"):
        SlurmLauncher().map(math.sqrt, [4])
