"""What W&B would get, read from its offline files."""

import json
import socket
import struct
import sys
from dataclasses import dataclass

import pytest

from nlusift import api
from nlusift.runs.tracking.settings import TrackingSettings

BLOCK, HEADER = 32_768, 7


@dataclass
class OfflineRun:
    group: str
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
                run.run_group,
                values(run.config.update),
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

    runs = {run.group: run for run in offline_runs(workspace / "out")}
    assert runs.keys() == {"none", "greedy", "summary"}
    greedy, folder = runs["greedy"], workspace / "out/demo-slot_gated-greedy-n3-seed0"
    accuracy = json.loads((folder / "result.json").read_text())["metrics"]["test"]["intent_acc"]
    assert {"model": "slot_gated", "model_epochs": 2, "split_size": 200, "budget": 3}.items() <= greedy.config.items()
    assert (greedy.summary["test/intent_acc"], greedy.exit_code) == (accuracy, 0)
    assert [sum(f"{stage}/loss" in row for row in greedy.history) for stage in ("fit", "retrain")] == [2, 2]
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
    assert sorted(run.group for run in offline_runs(workspace / "out")) == ["none", "summary"]


def test_the_same_command_on_changed_data_is_logged_again_with_its_curves(stand_in, workspace):
    api.run("out=out")
    stand_in.data_hash = "second"
    api.run("out=out")
    assert [run.history[0]["fit/loss"] for run in offline_runs(workspace / "out")] == [0.5, 0.5]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:wandb_workspaces")
def test_the_saved_view_groups_a_sweeps_jobs_by_arm(connections):
    pytest.importorskip("wandb_workspaces")
    from nlusift.runs.tracking.view import comparison_view

    view = comparison_view(TrackingSettings(name="online", entity="team", view=True), "cpu")
    assert [key.name for key in view.runset_settings.groupby] == ["dataset", "model", "arm"]
    assert connections == []
