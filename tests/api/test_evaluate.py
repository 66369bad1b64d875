import json

import pytest

from nlusift import api
from nlusift.cli.main import main


def row(text, intent, domain, *slots):
    slots = [{"type": kind, "start": text.index(value), "end": text.index(value) + len(value)} for kind, value in slots]
    return {"text": text, "intent": intent, "domain": domain, "slots": slots}


GOLD = [
    row("play jazz", "play", "music", ("genre", "jazz")),
    row("play rock loud", "play", "music", ("genre", "rock"), ("volume", "loud")),
    row("stop", "stop", "music"),
    row("rain in Oslo?", "ask", "weather", ("city", "Oslo")),
]
PREDICTED = [
    GOLD[0],
    row("play rock loud", "play", "music", ("genre", "rock")),
    row("stop", "play", "music"),
    row("rain in Oslo?", "ask", "weather", ("city", "in Oslo")),
]
# Slots: 2 right of 4 gold and 3 predicted. SemER: music has 2 errors in 6 labels and 3 rows, weather 1 in 2 and 1 row.
ON_PAPER = {"intent_acc": 3 / 4, "slot_f1": 4 / 7, "sentence_acc": 1 / 4, "semer": 3 / 4 * 2 / 6 + 1 / 4 * 1 / 2}


@pytest.fixture
def save(tmp_path, monkeypatch):
    def write(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    monkeypatch.chdir(tmp_path)
    write("gold.jsonl", GOLD)
    return write


def four(figures):
    return {name: figures[name] for name in ON_PAPER}


def test_the_file_has_the_metrics_at_its_top_level_and_by_domain(save, tmp_path, capsys):
    assert main(["evaluate", "gold=gold.jsonl", f"predictions={save('p.jsonl', PREDICTED)}", "out=scores.json"]) == 0
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert four(scores) == pytest.approx(ON_PAPER)
    assert scores["domain_acc"] == 1
    assert four(scores["domains"]["weather"]) == {"intent_acc": 1, "slot_f1": 0, "sentence_acc": 0, "semer": 0.5}
    assert "0.5714" in capsys.readouterr().out


def test_a_runs_predictions_are_scored_on_the_prediction_and_not_on_the_gold_beside_it(save):
    rows = [gold | {"predicted": guess} for gold, guess in zip(GOLD, PREDICTED, strict=True)]
    assert four(api.evaluate(gold="gold.jsonl", predictions=save("p.jsonl", rows)).metrics) == pytest.approx(ON_PAPER)


def test_predictions_may_be_another_column_of_the_gold_file(save):
    name = save("both.jsonl", [{"text": "a", "intent": "x", "predicted": guess} for guess in ("x", "y", None, "x")])
    result = api.evaluate(gold=name, predictions=name, prediction_columns={"intent": "predicted"})
    assert result.metrics["intent_acc"] == 0.5
    assert "Predictions without an intent count as wrong: 1." in result.notes


def test_gold_slots_and_domains_beside_a_predicted_column_are_not_taken_for_predictions(save):
    pairs = zip(GOLD, PREDICTED, strict=True)
    name = save("both.jsonl", [gold | {"guess": guess["intent"], "found": guess["slots"]} for gold, guess in pairs])
    scores = api.evaluate(gold=name, predictions=name, prediction_columns={"intent": "guess"}).metrics
    assert (scores["intent_acc"], scores["slot_f1"], "domain_acc" in scores) == (3 / 4, 0, False)
    both = {"intent": "guess", "slots": "found"}
    assert four(api.evaluate(gold=name, predictions=name, prediction_columns=both).metrics) == pytest.approx(ON_PAPER)


def test_slots_on_a_respaced_and_lowercased_text_are_moved_to_the_gold_text(save):
    rows = [*GOLD[:3], row(" rain  in oslo ?", "ask", "weather", ("city", "oslo"))]
    scores = api.evaluate(gold="gold.jsonl", predictions=save("p.jsonl", rows)).metrics
    assert four(scores) == {"intent_acc": 1, "slot_f1": 1, "sentence_acc": 1, "semer": 0}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (PREDICTED[:3], "p.jsonl has no prediction for 1 of the 4 gold rows"),
        (PREDICTED[:1] + PREDICTED[2:], 'the first is row 2, "play rock loud"'),
        ([{"text": gold["text"]} for gold in GOLD], "no row has an intent"),
        ([{"said": "a"}], "prediction_columns.text=NAME"),
        (
            [gold | {"predicted_intent": "x", "y_pred": "x"} for gold in GOLD],
            "prediction_columns.intent=predicted_intent",
        ),
    ],
)
def test_rows_that_do_not_line_up_are_refused(save, tmp_path, capsys, rows, message):
    assert main(["evaluate", "gold=gold.jsonl", f"predictions={save('p.jsonl', rows)}", "out=scores.json"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "scores.json").exists()


def test_the_scores_never_replace_an_input(save, tmp_path, capsys):
    assert main(["evaluate", "gold=gold.jsonl", f"predictions={save('p.json', PREDICTED)}", "out=p.json"]) == 2
    assert "is also an input" in capsys.readouterr().err
    assert len((tmp_path / "p.json").read_text().splitlines()) == 4


def test_each_intent_and_slot_type_is_scored_whatever_the_order_and_spelling(save, tmp_path):
    rows = [guess | {"intent": guess["intent"].title()} for guess in PREDICTED[::-1]]
    api.evaluate(gold="gold.jsonl", predictions=save("p.jsonl", rows), out="scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert four(scores) == pytest.approx(ON_PAPER)
    assert scores["intents"]["play"] == {"precision": 2 / 3, "recall": 1, "f1": 0.8, "support": 2}
    assert scores["intents"]["stop"]["confused_with"] == "play"
    assert {name: own["f1"] for name, own in scores["slots"].items()} == {"city": 0, "genre": 1, "volume": 0}


def test_stray_tags_get_a_strict_score_too(save, tmp_path):
    for name, tag in [("gold.conll", "B"), ("pred.conll", "I")]:
        (tmp_path / name).write_text(f"# intent = call\n555\t{tag}-phone\n0100\tI-phone\n")
    result = api.evaluate(gold="gold.conll", predictions="pred.conll")
    assert (result.metrics["slot_f1"], result.metrics["slot_f1_strict"]) == (1, 0)


def test_swapped_roles_are_wrong(save, tmp_path):
    for name, roles in [("gold.yml", "ab"), ("pred.yml", "ba")]:
        example = " to ".join(f'[Oslo]{{"entity": "city", "role": "{role}"}}' for role in roles)
        (tmp_path / name).write_text(f"nlu:\n- intent: travel\n  examples: |\n    - {example}\n")
    result = api.evaluate(gold="gold.yml", predictions="pred.yml")
    assert (result.metrics["sentence_acc"], list(result.slots)) == (0, ["city/a", "city/b"])
