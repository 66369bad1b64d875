"""Picks go out as tasks, come back as a tool's export, and are merged into a platform's export."""

import json
import shutil
from pathlib import Path

import pytest
from made_up_exports import export

from nlusift.api import merge
from nlusift.cli.main import main
from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.merge.settled import read_settled

PICKS = [
    Utterance("🎵 some soul", slots=(Slot("genre", 7, 11),), extra={"pick_predicted": "stop", "sender_id": "u1"}),
    Utterance("be quiet", extra={"pick_predicted": "stop"}),
    Utterance("never looked at", extra={"pick_predicted": "stop"}),
]


def label_studio(intent):
    write_utterances(PICKS, path := Path("picks.labelstudio.json"))
    tasks = json.loads(path.read_bytes())
    for number, task in enumerate(tasks):
        task |= {"id": number, "annotations": [{"result": task["predictions"][0]["result"]}] if number < 2 else []}
    tasks[0]["annotations"][0]["result"][0]["value"]["choices"] = [intent]
    Path("answers.json").write_text(json.dumps(tasks))
    return "answers.json"


def doccano(intent):
    write_utterances(PICKS, path := Path("picks.doccano.jsonl"))
    approved = [
        {"id": n, **json.loads(line), "Comments": []} for n, line in enumerate(path.read_bytes().splitlines()[:2])
    ]
    approved[0]["cats"] = [intent]
    Path("admin.jsonl").write_text("".join(json.dumps(row) + "\n" for row in approved))
    return "admin.jsonl"


def contents(path):
    return {each.relative_to(path): each.read_bytes() for each in [path, *path.rglob("*")] if each.is_file()}


@pytest.mark.parametrize("tool", [label_studio, doccano])
@pytest.mark.parametrize(
    "name", ["es", "es.zip", "cx", "lex2", "lex1.json", "clu.json", "luis.json", "watson.json", "nlu.md"]
)
def test_a_tools_answers_are_merged_into_an_export_once(workspace, tool, name):
    train = export(workspace, name.removesuffix(".zip"))
    if name.endswith(".zip"):
        train = Path(shutil.make_archive(train, "zip", train))
    before = read_utterances(train)
    answers, out = tool(before[0].intent), workspace / f"new{train.suffix}"
    assert main(["merge", f"train={train}", f"answers={answers}", f"out={out}"]) == 0
    added = [
        (row.text, row.intent, [row.value(s) for s in row.slots]) for row in read_utterances(out) if row not in before
    ]
    genre = "jazz" if "lex" in name else "soul"  # Lex keeps the template, which is read with a value of the type
    assert sorted(added) == [("be quiet", "stop", []), (f"🎵 some {genre}", before[0].intent, [genre])]
    merged = contents(out)
    assert main(["merge", f"train={out}", f"answers={answers}", "in_place=true"]) == 0
    assert contents(out) == merged


def answered(*rows):
    write_utterances(rows, path := Path("answers.jsonl"))
    return path


@pytest.mark.parametrize("name", ["lex1.json", "lex2", "lex2.zip"])
def test_lex_gets_each_template_once_with_the_slots_that_its_intent_has(workspace, name):
    train = export(workspace, name.removesuffix(".zip"))
    if name.endswith(".zip"):
        train = Path(shutil.make_archive(train, "zip", train))
    answers = answered(
        Utterance("some soul", "play", slots=(Slot("genre", 5, 9),)),
        Utterance("some funk", "play", slots=(Slot("genre", 5, 9),)),
        Utterance("rock at six", "play", slots=(Slot("genre", 0, 4), Slot("time", 8, 11))),
        Utterance("no more pop", "stop", slots=(Slot("genre", 8, 11),)),
    )
    merged = merge(train=train, answers=answers, in_place=True)
    assert (merged.added, merged.agreed, merged.slots_lost, merged.held) == (3, 1, 2, [])
    written = {row.extra.get("template", row.text) for row in read_utterances(train)}
    assert written == {"🎷 play {genre}", "that's enough", "some {genre}", "{genre} at six", "no more pop"}
    assert {row.text for row in read_settled([train])} == {"some soul", "some funk", "rock at six"}
    assert merge(train=train, answers=answers, in_place=True).added == 0


@pytest.mark.parametrize(("name", "intent"), [("es", None), ("cx", None), ("watson.json", None), ("clu.json", "None")])
def test_an_out_of_scope_row_goes_where_the_platform_keeps_them(workspace, name, intent):
    train, answers = export(workspace, name), answered(Utterance("moo", "out_of_scope"))
    merge(train=train, answers=answers, in_place=True, new_intents="out_of_scope")
    (row,) = (row for row in read_utterances(train, labelled=False) if row.text == "moo")
    assert (row.intent, row.no_intent) == (intent, intent is None)
