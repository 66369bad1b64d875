import json

import pytest

from nlusift.data.formats import read_utterances
from nlusift.data.utterance import Utterance
from nlusift.metrics.lining_up import lined_up
from nlusift.metrics.logged import likeliest, read_logged

CITY = {"entity": "city", "start": 3, "end": 7, "value": "Rome"}
PARSED = [
    {"text": "to Rome", "intent": {"name": "go", "confidence": 0.9}, "entities": [CITY, CITY | {"extractor": "regex"}]},
    {
        "text": "erm",
        "intent": {"name": "nlu_fallback", "confidence": 0.7},
        "entities": [],
        "intent_ranking": [{"name": "nlu_fallback", "confidence": 0.7}, {"name": "stop", "confidence": 0.4}],
    },
]
EVENTS = [
    {"event": "action", "name": "action_listen"},
    {"event": "user", "text": "to Rome", "parse_data": PARSED[0]},
    {"event": "bot", "text": "When?"},
    {"event": "user", "text": "/affirm", "parse_data": {"intent": {"name": "affirm", "confidence": 1.0}}},
    {"event": "user", "text": "erm", "parse_data": PARSED[1]},
]
TRACKER = {"sender_id": "u1", "latest_message": PARSED[1], "events": EVENTS}


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("parsed.jsonl", json_lines(PARSED)),
        ("parsed.json", json.dumps(PARSED, indent=1)),
        ("events.jsonl", json_lines(EVENTS)),
        ("events.json", json_lines(EVENTS)),
        ("tracker.json", json.dumps(TRACKER, indent=1)),
        ("trackers.json", json.dumps([TRACKER])),
        ("trackers.jsonl", json_lines([TRACKER])),
    ],
)
def test_rasas_logs_give_the_users_turns_and_never_a_label(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    logged = read_logged(tmp_path / name)
    answered, fell_back = logged.predicted
    assert (answered.intent, answered.extra["confidence"]) == ("go", 0.9)
    assert [(slot.type, slot.start, slot.end) for slot in answered.slots] == [("city", 3, 7)]
    assert fell_back == Utterance("erm", extra={"ranking": {"stop": 0.4}, "confidence": 0.4, "out_of_scope": True})
    assert likeliest(fell_back) == "stop" and logged.gold is None
    assert [row.intent for row in read_utterances(tmp_path / name, labelled=False)] == [None, None]


@pytest.mark.parametrize(
    ("content", "gold"),
    [
        ("text,intent,confidence\nhi,greet,0.8\n", None),
        ("text,predicted_intent,score\nhi,greet,80\n", None),
        ("text,intent.name,intent.confidence\nhi,greet,80%\n", None),
        ("text,intent,Prediction,probability\nhi,bye,greet,0.8\n", ["bye"]),
    ],
)
def test_flat_columns(tmp_path, content, gold):
    (tmp_path / "log.csv").write_text(content)
    logged = read_logged(tmp_path / "log.csv")
    assert logged.predicted == [Utterance("hi", "greet", extra={"confidence": 0.8})]
    assert (logged.gold and [row.intent for row in logged.gold]) == gold


@pytest.mark.parametrize("as_event", [False, True])
def test_a_retrieval_intent_gets_its_full_name_from_the_response_selector(tmp_path, as_event):
    selectors = {"all_retrieval_intents": ["faq"], "faq": {"response": {"intent_response_key": "faq/hours"}}}
    faq = {"name": "faq", "confidence": 0.9}
    asked = {"text": "open?", "intent": faq, "intent_ranking": [faq]}
    parsed = [row | {"response_selector": selectors} for row in (asked, PARSED[0])]
    events = [{"event": "user", "text": row["text"], "parse_data": row} for row in parsed]
    (path := tmp_path / "logs.jsonl").write_text(json_lines(events if as_event else parsed))
    rows = read_logged(path).predicted
    assert [row.intent for row in rows] == ["faq/hours", "go"]
    assert rows[0].extra["ranking"] == {"faq/hours": 0.9}
    for gold in ("faq/hours", "faq"):
        assert lined_up([Utterance("open?", gold)], rows, "logs")[0].intent == gold


@pytest.mark.parametrize("logged", [[("us", "we"), ("US", "country")], [("us", "country"), ("us", "we")]])
def test_texts_that_differ_only_in_case_keep_their_own_predictions(logged):
    gold = [Utterance("US", "country"), Utterance("us", "we")]
    assert lined_up(gold, [Utterance(*row) for row in logged], "logs") == gold
