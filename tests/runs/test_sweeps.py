import errno
import json
import math
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
import tiny

from nlusift import api
from nlusift.cli.main import main
from nlusift.data.formats import write_utterances
from nlusift.errors import UserError
from nlusift.runs.launch import JoblibLauncher, Launcher, LaunchError, SlurmLauncher
from nlusift.runs.record import Record

QUICK = ("model=slot_gated", "tracking=none")


def files(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if not {".nlusift", ".hydra"} & set(path.parts)}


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


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files(folder)}


def test_an_interrupted_sweep_keeps_the_earlier_result_and_does_not_pass_it_off(stand_in, workspace, monkeypatch):
    api.run("-m", *QUICK, "out=sweep")
    before = contents(job := workspace / "sweep/demo-slot_gated-none-seed0")
    monkeypatch.setattr("nlusift.runs.pipeline.execute", lambda *_: os.kill(os.getpid(), 15))
    with pytest.raises(SystemExit) as caught:
        api.run("-m", *QUICK, "model.epochs=1", "out=sweep")
    assert caught.value.code == 143
    assert contents(job) == before
    (problem,) = api.report("sweep").runs.problems
    assert "has not finished. Its folder keeps an earlier result" in problem.message


def test_a_sweep_with_a_typo_in_a_path_touches_nothing(stand_in, workspace):
    write_utterances(tiny.rows(60), workspace / "train.csv")
    words = ["-m", *QUICK, "dataset=files", "seed=0,1", "out=sweep"]
    api.run(*words, "dataset.train=train.csv")
    before = contents(workspace / "sweep")
    with pytest.raises(UserError, match=r"trian\.csv"):
        api.run(*words, "dataset.train=trian.csv")
    assert contents(workspace / "sweep") == before


def test_one_unreadable_file_in_a_sweep_stops_only_its_own_job(stand_in, workspace):
    write_utterances(tiny.rows(60), workspace / "train.csv")
    report = api.run("-m", *QUICK, "dataset=files", "dataset.train=typo.csv,train.csv")
    assert (len(report.runs.finished), len(report.runs.problems)) == (1, 1)


@pytest.mark.parametrize("change", [[], ["model.lr=0.5"]])
def test_a_failed_job_of_a_sweep_leaves_the_finished_result_and_is_named(stand_in, workspace, change):
    api.run("-m", *QUICK, "seed=0,1", "out=sweep")
    before = contents(job := workspace / "sweep/demo-slot_gated-none-seed1")
    stand_in.failing_seeds = {1}
    report = api.run("-m", *QUICK, "seed=0,1", "out=sweep", *change)
    assert contents(job) == before
    assert ["line 3" in problem.message for problem in report.runs.problems] == [True]
    assert [sorted(group.runs) for group in report.groups] == ([[1], [0]] if change else [[0, 1]])
    stand_in.failing_seeds = set()
    assert not api.run("-m", *QUICK, "seed=0,1", "out=sweep", *change).failed


def test_of_two_sweeps_at_once_in_one_folder_the_second_is_refused(stand_in, workspace, monkeypatch, caplog):
    started, go_on = threading.Event(), threading.Event()

    def slow(*arguments):
        started.set()
        go_on.wait(60)
        return stand_in(*arguments)

    monkeypatch.setattr("nlusift.runs.pipeline.execute", slow)
    monkeypatch.setattr("nlusift.runs.sweep.log.warning", lambda *_: go_on.set())
    with ThreadPoolExecutor() as pool:
        first = pool.submit(api.run, "-m", *QUICK, "seed=0,1", "model.lr=0.1", "out=sweep")
        started.wait(60)
        with pytest.raises(UserError, match="Another sweep"):
            api.run("-m", *QUICK, "seed=0,1", "model.lr=0.2", "out=sweep")
        assert not first.result().failed
    assert [Record.read(job).config["model"]["lr"] for job in workspace.glob("sweep/*seed*")] == [0.1, 0.1]


def test_without_out_a_run_on_changed_data_gets_another_folder(stand_in, workspace):
    folders = []
    for seed in (0, 0, 1):
        write_utterances(tiny.rows(60, seed=seed), workspace / "train.csv")
        folders.append(api.run(*QUICK, "dataset=files", "dataset.train=*.csv").folder)
    assert folders[0] == folders[1] != folders[2]


def test_a_rerun_keeps_a_file_that_the_user_edited(stand_in, workspace):
    picks = workspace / "out/picks.jsonl"
    api.run(*QUICK, "selection=random", "out=out")
    picks.write_text(mine := '{"text": "play soul", "intent": "corrected"}\n')
    for _ in range(2):
        api.run(*QUICK, "selection=random", "out=out")
        assert picks.read_text() == mine
    api.run(*QUICK, "out=out")
    assert not picks.exists()
    assert (workspace / "out/picks.jsonl.1.bak").read_text() == mine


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


@pytest.mark.parametrize("train", ["out/picks.jsonl", "a.yml,out/picks.jsonl", "[a.yml,./out/../out/picks.jsonl]"])
def test_a_run_does_not_replace_its_own_input(stand_in, workspace, train):
    write_utterances(tiny.rows(20), workspace / "a.yml")
    api.run(*QUICK, "selection=random", "out=out")
    with pytest.raises(UserError, match="is also an input"):
        api.run(*QUICK, "dataset=files", f"dataset.train={train}", "out=out")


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
