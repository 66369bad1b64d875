"""What answers mean, whatever the format that they are merged into."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

from nlusift import api
from nlusift.cli.main import main
from nlusift.data.formats import read_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError
from nlusift.merge.settled import read_settled
from nlusift.review import write_picks_sheet

TRAIN = "text,intent\nhi,greet\npay it,pay_bill\nhello,greet\nfreeze it,lock_card\n"

pytestmark = pytest.mark.usefixtures("workspace")


def merge(*rows, train=TRAIN, header=("text", "intent"), **settings):
    if train:
        Path("train.csv").write_text(train)
    with Path("answers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return api.merge(train="train.csv", answers="answers.csv", in_place=True, **settings)


def trained(path="train.csv"):
    return [(row.text, row.intent) for row in read_utterances(path)]


def settled():
    return {row.text: row.extra["answer"] for row in read_settled([Path("train.csv")])}


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [
        *(("Out of scope", "out_of_scope"), ("OOS", "out_of_scope"), ("?", "skipped"), ("Skip", "skipped")),
        *(("n/a", "skipped"), ("--", "skipped"), ("remove", "removed"), ("", "blank"), ("  ", "blank")),
        *(("nlu_fallback", "blank"), ("out_of_scop", "held"), ("pay_bil", "held"), ("gret", "held")),
        *(("pay_bill?", "held"), ("ask the team", "held"), ("ok", "held"), ("3", "held"), ("greet#pay_bil", "held")),
        *(("junk", "held"), ("greet/pay_bill", "held")),
    ],
)
def test_nothing_becomes_an_intent_by_accident(typed, outcome):
    merged = merge(("new text", typed))
    assert Path("train.csv").read_text() == TRAIN
    assert [*settled().values(), *["blank"] * merged.blank, *["held"] * len(merged.held)] == [outcome]


@pytest.mark.parametrize(
    ("typed", "intent"),
    [("Pay Bill", "pay_bill"), (" pay-bill ", "pay_bill"), ("unlock_card", "unlock_card"), ("goodbye", "goodbye")],
)
def test_another_spelling_joins_its_intent_and_a_new_name_makes_one(typed, intent):
    merge(("new text", typed))
    assert trained()[4:] == [("new text", intent)]


def test_a_held_name_is_explained_and_can_be_confirmed():
    (held,) = merge(("a", "block_card"), ("b", "greet")).held
    assert held.startswith(
        "answers.csv, line 2: \"a\" has the intent 'block_card', which looks like a typo of lock_card"
    )
    merge(("a", "block_card"), ("b", "greet"), train=None, new_intents="block_card")
    assert trained()[4:] == [("b", "greet"), ("a", "block_card")]


def test_a_typo_of_a_new_intent_is_held_too():
    merged = merge(("a", "card_lots"), ("b", "card_lost"), ("c", "Card_Lost"), ("d", "card_lost"))
    assert (merged.new_intents, len(merged.held)) == ({"card_lost": 3}, 1)


def test_out_of_scope_rows_join_the_datas_own_intent_or_wait_until_asked_for():
    merge(("a joke", "Out of scope"), train=TRAIN + "weather?,oos\n")
    assert trained()[-1] == ("a joke", "oos")
    merge(("a song", "out_of_scope"))
    merge(train=None, new_intents="out_of_scope")
    assert trained()[4:] == [("a song", "out_of_scope")]


def test_one_bad_row_loses_no_other_and_no_log_column_comes_along():
    Path("train.jsonl").write_text('{"text": "hi", "intent": "greet"}\n')
    slot = {"entity": "who", "start": 4, "end": 7, "value": "Ann", "extractor": "DIET"}
    good = {"text": "hey Ann", "intent": "greet", "entities": [slot], "user": "u1", "pick_rank": 1}
    bad = {"text": "yo", "intent": "greet", "entities": [slot]}
    Path("a.jsonl").write_text(
        f'{json.dumps(bad)}\n{{"text": \n{{"text": "", "intent": "greet"}}\n{json.dumps(good)}\n'
    )
    merged = api.merge(train="train.jsonl", answers="a.jsonl", out="new.jsonl")
    assert sorted(held.partition(":")[0] for held in merged.held) == [f"a.jsonl, line {line}" for line in (1, 2, 3)]
    assert Path("new.jsonl").read_text().split("\n")[1] == (
        '{"text": "hey Ann", "intent": "greet", "slots": [{"type": "who", "start": 4, "end": 7}]}'
    )


def test_answers_that_disagree_or_contradict_a_duplicate_are_held():
    merged = merge(("a", "greet"), ("a", "pay_bill"), ("Hi!", "pay_bill"), ("HELLO", "greet"))
    assert (len(merged.held), merged.agreed, Path("train.csv").read_text()) == (3, 1, TRAIN)


def test_an_audits_table_changes_only_the_rows_that_were_edited():
    train = "text,intent\nok,yes\nok,no\nsure,yes\nsure,yes\nnope,yes\nnever evr,no\nnah,no\n"
    header = ("row", "text", "intent", "label_quality", "suggested")
    rows = [[at, *line.split(","), 0.1, "no"] for at, line in enumerate(train.splitlines()[1:], 1)]
    merge(*rows, train=train, header=header)
    assert Path("train.csv").read_text() == train
    rows[3][2], rows[4][2], rows[5][1] = "remove", "no", "never ever"
    for _ in range(2):
        merge(*rows, train=None, header=header)
        assert Path("train.csv").read_text() == "text,intent\nok,yes\nok,no\nsure,yes\nnope,no\nnever ever,no\nnah,no\n"


def test_a_row_that_the_data_marks_as_having_no_intent_is_out_of_scope_already():
    train = "text,intent,no_intent\nhi,greet,\nlol,,true\n"
    assert merge(("lol", "out_of_scope"), train=train).agreed == 1
    assert Path("train.csv").read_text() == train


def test_a_share_goes_to_a_lasting_test_set_and_is_never_trained_on():
    rows = [*((f"greeting {number}", "greet") for number in range(19)), ("bye", "goodbye")]
    merge(*rows, test="test.csv", test_share=0.25)
    files = {name: Path(name).read_bytes() for name in ("train.csv", "test.csv")}
    assert len(trained("test.csv")) == 5
    assert sorted(trained()[4:] + trained("test.csv")) == sorted(rows)
    assert ("bye", "goodbye") in trained()
    for settings in ({"test": "test.csv", "test_share": 0.9}, {}):
        merge(*rows, train=None, **settings)
        assert {name: Path(name).read_bytes() for name in files} == files
    corrected = (trained("test.csv")[0][0], "pay_bill")
    merge(corrected, ("one more", "greet"), train=None, test="test.csv", test_share=1)
    assert {corrected, ("one more", "greet")} < set(trained("test.csv"))
    assert Path("train.csv").read_bytes() == files["train.csv"]


def test_what_is_settled_follows_the_merged_copy():
    merge(("a", "skip"))
    Path("more.csv").write_text("text,intent\nb,skip\n")
    api.merge(train="train.csv", answers="more.csv", out="week2/nlu.yml")
    assert [row.text for row in read_settled([Path("week2/nlu.yml")])] == ["a", "b"]
    assert settled() == {"a": "skipped"}


def test_the_review_sheet_is_edited_and_merged():
    Path("nlu.yml").write_text("nlu:\n- intent: play\n  examples: |\n    - play [rock](genre)\n")
    picks = [Utterance(text, extra={"user": "u1", "pick_predicted": "play"}) for text in ("ply jazz", "=1+1", "hm")]
    reasons = [{"slots": [{"type": "genre", "start": 4, "end": 8}]}, {}, {}]
    write_picks_sheet(Path("picks.xlsx"), picks, reasons, train=read_utterances("nlu.yml"))
    book = openpyxl.load_workbook("picks.xlsx")
    sheet, choices = book.worksheets
    assert [cell.value for cell in sheet[2]][:3] == ["ply [jazz](genre)", None, "play"]
    assert [str(rule.sqref) for rule in sheet.data_validations.dataValidation] == ["B2:B4"]
    assert [cell.value for cell in choices["A"]] == ["play", "out_of_scope", "skip"]
    sheet["A2"], sheet["B2"], sheet["B3"] = "please play [jazz](genre)", "play", "skip"
    book.save("picks.xlsx")
    api.merge(train="nlu.yml", answers="picks.xlsx", in_place=True)
    assert read_utterances("nlu.yml")[1:] == [Utterance("please play jazz", "play", slots=(Slot("genre", 12, 16),))]
    assert [row.text for row in read_settled([Path("nlu.yml")])] == ["ply jazz", "=1+1"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "Give either out="),
        ({"out": "new.csv", "in_place": True}, "Give either out="),
        ({"out": "train.csv"}, "give in_place=true"),
        ({"out": "answers.csv"}, "is also an input"),
        ({"in_place": True, "test": "train.csv"}, "cannot be the test set"),
        ({"in_place": True, "answers": "picks.answers.jsonl"}, "where the browser puts downloads"),
        ({"in_place": True, "test_share": 0.5}, "needs test="),
    ],
)
def test_no_input_is_replaced_unasked(settings, cause):
    merge(("a", ""))
    with pytest.raises(UserError, match=cause):
        api.merge(**{"train": "train.csv", "answers": "answers.csv"} | settings)


def test_the_command_says_what_it_did_and_what_comes_next(capsys):
    Path("train.csv").write_text(TRAIN)
    Path("a.csv").write_text("text,intent\nyo,greet\nhello,pay_bill\nlater,\n")
    assert main(["merge", "train=train.csv", "answers=a.csv", "out=new.csv"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "new.csv: 1 added, 1 relabelled.",
        "Other rows: 1 without an answer.",
        "Next, train on it: nlusift run dataset=files dataset.train=new.csv out=outputs/new",
        "Then compare it with the last model on one test set: nlusift compare OLD outputs/new gold=TEST",
    ]
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "new.csv", "train.csv"]


def test_half_a_retrieval_intent_is_held_back():
    merged = merge(("on sundays?", "faq"), ("where", "faq/place"), train=TRAIN + "when,faq/hours\n")
    assert "faq/hours" in merged.held[0]
    assert trained()[5:] == [("where", "faq/place")]
