"""What W&B would get, read from its offline files."""

import json
import os
import socket
import struct
import subprocess
import sys
from dataclasses import dataclass

import pytest

from nlusift import api
from nlusift.runs.tracking_settings import TrackingSettings

BLOCK, HEADER = 32_768, 7


@dataclass
class OfflineRun:
    name: str
    group: str
    tags: list
    config: dict
    history: list
    summary: dict
    exit_code: int
    tables: dict


def records(path):
    """The file is a LevelDB log: after its header, chunks that never cross a block and may join into one record."""
    from wandb.proto.wandb_internal_pb2 import Record

    data, at, payload = path.read_bytes(), HEADER, b""
    while at + HEADER <= len(data):
        if BLOCK - at % BLOCK < HEADER:
            at += BLOCK - at % BLOCK
            continue
        _, length, kind = struct.unpack_from("<IHB", data, at)
        payload += data[at + HEADER : at + HEADER + length]
        at += HEADER + length
        if kind in (1, 4):  # whole, or the last chunk
            yield Record.FromString(payload)
            payload = b""


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def offline_runs(folder):
    runs = []
    for path in sorted(folder.glob("wandb/offline-run-*/*.wandb")):
        found = list(records(path))
        run = next(record.run for record in found if record.HasField("run"))
        tables = {
            table.name.rsplit("_", 2)[0]: json.loads(table.read_text()) for table in path.parent.rglob("*.table.json")
        }
        runs.append(
            OfflineRun(
                run.display_name,
                run.run_group,
                list(run.tags),
                values([*run.config.update, *(item for record in found for item in record.config.update)]),
                [values(record.history.item) for record in found if record.HasField("history")],
                values(item for record in found for item in record.summary.update),
                next(record.exit.exit_code for record in found if record.HasField("exit")),
                {name: [dict(zip(t["columns"], row, strict=True)) for row in t["data"]] for name, t in tables.items()},
            )
        )
    return runs


@pytest.fixture
def connections():
    """Every attempt of this process to reach or look up a host. A hook cannot be removed, so it is switched off."""
    seen, listening = [], [True]

    def hook(event, arguments):
        local = event == "socket.connect" and arguments[0].family == socket.AF_UNIX
        if listening and event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and not local:
            seen.append((event, arguments))
            raise OSError("This test allows no network.")

    sys.addaudithook(hook)
    yield seen
    listening.clear()


def test_a_real_sweep_logs_each_job_offline_and_trains_nothing_the_second_time(
    workspace, connections, monkeypatch, caplog
):
    caplog.set_level("INFO", "nlusift")
    words = [
        "-m",
        "model=slot_gated",
        "model.epochs=2",
        "split.size=200",
        "selection=none,greedy",
        "selection.n=3",
        "out=out",
    ]
    report = api.run(*words)
    assert not report.failed
    assert connections == []
    assert "wandb sync out/wandb/offline-run-*" in caplog.text

    runs = {run.config.get("arm", run.group): run for run in offline_runs(workspace / "out")}
    assert runs.keys() == {"none", "greedy", "summary"}
    greedy, folder = runs["greedy"], workspace / "out/demo-slot_gated-greedy-n3-seed0"
    accuracy = json.loads((folder / "result.json").read_text())["metrics"]["test"]["intent_acc"]
    assert {"model": "slot_gated", "model_epochs": 2, "split_size": 200, "budget": 3}.items() <= greedy.config.items()
    assert (greedy.summary["test/intent_acc"], greedy.exit_code) == (accuracy, 0)
    assert [sum(f"{stage}/loss" in row for row in greedy.history) for stage in ("fit", "retrain")] == [2, 2]
    for run, fit in ((runs["none"], "fit"), (greedy, "retrain")):
        final, own = ([row[key] for row in run.history if key in row] for key in ("final/loss", f"{fit}/loss"))
        assert final == own
    assert any(row.keys() >= {"final/step", "final/step_loss", "final/lr"} for row in greedy.history)
    assert greedy.summary["selection/picked"] == 3
    assert greedy.config["command"].startswith("nlusift run ")
    difference = report.summary.filter(arm="greedy", metric="intent_acc")["diff_vs_none"].item()
    assert runs["summary"].summary["demo-slot_gated-greedy-n3/test/intent_acc/diff_vs_none"] == difference
    picks = [json.loads(line)["text"] for line in (folder / "picks.jsonl").read_text().splitlines()]
    assert [row["text"] for row in greedy.tables["picks"]] == picks
    assert len(greedy.tables["errors"]) == round(400 * (1 - accuracy))
    assert greedy.tables["word_scores"][0].keys() == {"word", "label", "score"}
    assert [row["mean"] for row in runs["summary"].tables["table"]] == report.summary["mean"].to_list()
    assert (folder / "index.html").exists()

    monkeypatch.setattr("nlusift.runs.store.Store._compute", None)
    assert api.run(*words).summary.equals(report.summary)
    assert len(offline_runs(workspace / "out")) == 3
    assert not any(job.to_compute for job in api.run(*words, "dry_run=true").jobs)
    assert api.run(*words, "seed=1", "dry_run=true").jobs[0].seconds > 0


def test_a_failed_job_and_its_sweeps_summary_are_marked_failed(stand_in, workspace):
    stand_in.failing_seeds = {1}
    api.run("-m", "seed=0,1", "out=out")
    runs = {run.config.get("seed"): run for run in offline_runs(workspace / "out")}
    assert {seed: run.exit_code for seed, run in runs.items()} == {0: 0, 1: 1, None: 1}
    assert runs[1].summary["error"] == "train.csv, line 3: no intent."


def test_a_sweep_interrupted_after_its_last_job_still_gets_one_summary_run(stand_in, workspace, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("nlusift.papers.analysis.report_sweep", sys.exit)
        api.run("-m", "out=out")
    for _ in range(2):
        api.run("-m", "out=out")
    assert sorted(run.name for run in offline_runs(workspace / "out")) == ["demo-distilbert-none-seed0", "out-summary"]


def test_the_same_command_on_changed_data_is_logged_again_with_its_curves(stand_in, workspace):
    api.run("out=out")
    stand_in.data_hash = "second"
    api.run("out=out")
    assert [run.history[0]["fit/loss"] for run in offline_runs(workspace / "out")] == [0.5, 0.5]


def test_a_group_is_the_runs_that_differ_in_their_seed_alone(stand_in, workspace):
    words = ["-m", "model=slot_gated", "selection=none,random", "selection.n=5,9", "model.lr=0.1,0.2", "seed=0,1"]
    report = api.run(*words, "out=a/out")
    api.run("-m", "model=slot_gated", "split=base", "model.lr=0.1", "out=b/out")
    groups = {}
    for run in offline_runs(workspace / "a/out") + offline_runs(workspace / "b/out"):
        if run.group != "summary":
            groups.setdefault(run.group, []).append(run.config["seed"])
    assert len(report.groups) == 6
    assert sorted(map(sorted, groups.values())) == [[0]] + [[0, 1]] * 6


def test_tags_and_a_group_of_ones_own(stand_in, workspace):
    api.run("tracking.tags=[week12,2027]", "tracking.group=mine", "out=out")
    (run,) = offline_runs(workspace / "out")
    assert (run.group, run.tags) == ("mine", ["week12", "2027"])


def test_a_failure_in_wandb_costs_no_result_and_the_next_run_logs_it(stand_in, workspace, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("wandb.init", lambda **_: open("/dev/null/home"))  # noqa: PTH123, SIM115
        assert api.run("out=out").record.status == "finished"
    assert "W&B could not log" in caplog.text
    assert (workspace / "out/predictions/test.jsonl").exists()
    api.run("out=out")
    assert len(offline_runs(workspace / "out")) == 1


def test_a_published_table_goes_to_wandb_untrained_and_all_of_it_stays_under_out(workspace):
    (home := workspace / "home").mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("WANDB_", "XDG_"))}
    words = ["selection-table2", "dataset=snips", "seed=0,1", "resume=published", "out=out"]
    subprocess.run([sys.executable, "-m", "nlusift", "reproduce", *words], env={**kept, "HOME": str(home)}, check=True)
    assert [path for path in home.rglob("*") if "wandb" in str(path.relative_to(home))] == []
    assert not (workspace / "outputs").exists()

    *jobs, summary = sorted(offline_runs(workspace / "out"), key=lambda run: run.group == "summary")
    assert len(jobs) == len(list(workspace.glob("out/*/result.json")))
    for run in jobs:
        record = json.loads((workspace / "out" / run.name / "result.json").read_text())
        assert run.summary["test/intent_acc"] == record["metrics"]["test"]["intent_acc"]
        assert run.config["commit"] == record["versions"]["commit"]
    figures = {row["arm"]: row["paper"] for row in summary.tables["table"] if row["paper"]}
    beside = {run.config["arm"]: run.summary.get("paper/test/intent_acc") for run in jobs}
    assert figures and figures.items() <= beside.items()

    # Another machine has only this folder, so no record may lead out of it.
    for path in workspace.glob("out/wandb/offline-run-*/*.wandb"):
        found = list(records(path))
        assert not any(record.HasField("artifact") for record in found)
        uploads = [file.path for record in found for file in record.files.files]
        assert sorted(path.parent / "files" / name for name in uploads) == sorted(path.parent.rglob("*.table.json"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning:wandb_workspaces")
def test_the_saved_view_filters_and_groups_by_keys_that_the_runs_have(stand_in, workspace, connections):
    pytest.importorskip("wandb_workspaces")
    from nlusift.runs.tracking.runs import Board
    from nlusift.runs.tracking.view import comparison_view

    api.run("-m", "out=out")
    (job,) = (run for run in offline_runs(workspace / "out") if run.group != "summary")
    view = comparison_view(TrackingSettings(name="online", entity="team", view=True), Board(workspace / "out"))
    (sent,) = view._to_model().spec.section.run_sets
    filters = {item["key"]["name"]: item["value"] for item in sent.filters["filters"]}
    assert filters == {"sweep_id": job.config["sweep_id"], "jobType": "job"}
    assert [key.name for key in sent.grouping] == ["cell.value"]
    assert job.config["cell"] == job.group
    assert connections == []
