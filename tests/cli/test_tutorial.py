"""The tutorial's commands and code, as they are printed."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

from nlusift.cli.main import main

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tutorial_runs_as_written(workspace, capsys):
    shutil.copytree(ROOT / "examples", "examples")
    for command in "".join(blocks("sh")).replace("\\\n", " ").splitlines():
        program, *words = shlex.split(command)
        assert (program, main(words)) == ("nlusift", 0), capsys.readouterr().err
    for code in blocks("python"):
        exec(code, {})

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
