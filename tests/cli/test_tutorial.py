"""The tutorial's commands and code, as they are printed; and those of the first release's."""

import csv
import difflib
import json
import re
import shlex
import shutil
import string
from pathlib import Path

import pytest
import tiny

from nlusift import api
from nlusift.cli.main import main
from nlusift.data.duplicates import dedup_key
from nlusift.data.formats import read_utterances
from nlusift.data.words import words
from nlusift.models import language

ROOT = Path(__file__).parents[2]


@pytest.fixture
def follow(workspace, capsys):
    def follow(tutorial, further=None, exit_codes=None):
        sh, python = (
            re.findall(rf"```{kind}\n(.*?)```", tutorial.read_text("utf-8"), re.S) for kind in ("sh", "python")
        )
        for command in "".join(sh).replace("\\\n", " ").splitlines():
            program, name, *settings = shlex.split(command)
            status = main([name, *settings, *(further or {}).get(name, ())])
            assert program == "nlusift" and status in (exit_codes or {}).get(name, [0]), capsys.readouterr()
        for code in python:
            exec(code, {})

    shutil.copytree(ROOT / "examples", "examples")
    return follow


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_week_runs_as_written(follow, workspace, monkeypatch):
    """An untrained two-layer encoder stands in for the default one, which is a download.

    It is trained for a few steps only, so the gate may go either way.
    """
    known = {word for row in read_utterances("examples/logged.csv") for word in words(row.text)}
    pieces = {start + letter for start in ("", "##") for letter in string.ascii_lowercase}
    monkeypatch.setattr(tiny, "SUBWORDS", [*tiny.SUBWORDS[:4], *sorted(known | pieces)])
    monkeypatch.setattr(language, "ENGLISH_ENCODER", tiny.encoder(workspace / "encoder"))
    follow(ROOT / "docs/tutorial.md", {"run": ["model.epochs=2"], "export": ["steps=5"]}, {"compare": [0, 1]})

    out = Path("outputs/week")
    picks = rows(out / "picks.csv")
    assert len(picks) == 100 and all(
        pick["session"] and pick["pick_predicted"] and not pick["intent"] for pick in picks
    )
    assert all(
        (out / page).is_file() for page in ("old/index.html", "audit/index.html", "picks.html", "why/index.html")
    )
    assert (out / "shipped/model.onnx").is_file()
    assert "track_order" in (out / "summary.md").read_text("utf-8")

    answers = read_utterances("examples/picks.answers.jsonl")
    before, after = (
        (bot / "data/nlu.yml").read_text("utf-8").split("\n") for bot in (Path("examples/bot"), out / "bot")
    )
    diff = [line[0] for line in difflib.ndiff(before, after)]
    # The audit moves one row and removes one; the new intent takes a blank line and two of heading.
    assert (diff.count("-"), diff.count("+")) == (2, 1 + 3 + sum(row.intent != "out_of_scope" for row in answers))

    again = api.select(train=out / "bot", pool="examples/traffic.csv", selection="random", n=1000, out="next.csv")
    logged = {dedup_key(row["text"]) for row in rows("examples/traffic.csv")}
    settled = {dedup_key(row.text) for row in [*answers, *read_utterances(out / "bot")]}
    assert {dedup_key(pick.text) for pick in again.picks} == logged - settled


def test_the_first_releases_tutorial_still_runs(follow):
    follow(Path(__file__).with_name("tutorial_v0.1.md"))

    out = Path("outputs/tutorial")
    assert list(rows(out / "why/word_scores.csv")[0]) == ["word", "label", "score"]
    picks = rows(out / "picks.csv")
    assert [pick["pick_rank"] for pick in picks] == [str(rank) for rank in range(1, 61)]
    assert all(pick["ticket"] and pick["pick_words"] and pick["pick_trust"] for pick in picks)
    # The run picks as the command does, and `predict` with `evaluate` scores as the run does.
    in_run = next(out.glob("verdict/*guarded*seed0/picks.jsonl")).read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["text"] for line in in_run] == [pick["text"] for pick in picks]
    accuracy = json.loads((out / "base/result.json").read_bytes())["metrics"]["test"]["intent_acc"]
    assert json.loads((out / "scores.json").read_bytes())["intent_acc"] == accuracy > 0.6
    assert {row["arm"] for row in rows(out / "verdict/summary.csv")} == {"none", "random", "guarded"}
