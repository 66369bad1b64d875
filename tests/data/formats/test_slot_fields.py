import json

import pytest

from nlusift.data.formats import read_utterances
from nlusift.errors import UserError

TEXT = "🎷 play jazz for me"


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [{"start": 8, "end": 12, "text": "jazz", "label": "genre"}]},
        {"entities": [{"start": 7, "end": 10, "text": "jazz", "label": "genre"}]},
        {"entities": [{"start": 8, "end": 12, "value": "jazz", "entity": "genre"}]},
        {"entities": [{"start": 7, "end": 11, "value": "Jazz music", "entity": "genre"}]},
        {"entities": [{"start": 6, "end": 12, "type": "genre"}]},
        {"entities": [{"id": 3, "start_offset": 8, "end_offset": 12, "label": "genre"}]},
        {"entities": [{"offset": 8, "length": 4, "category": "genre"}]},
        {"entities": [{"startPos": 8, "endPos": 11, "entity": "genre"}]},
        {"entities": [{"entity": "genre", "value": "jazz"}]},
        {"label": [[7, 11, "genre"]]},
        {"label": [[8, 12, "genre"]]},
        {"spans": [{"start": 7, "end": 11, "label": "genre"}]},
        {"slots": {"genre": "jazz"}},
        {"slots": "{'genre': ['jazz']}"},
        {"slots": {"genre": {"text": "jazz", "span": [7, 11]}}},
        {"tokens": TEXT.split(), "entities": [{"span": [2], "type": "genre"}]},
        {"tokens": ["🎷", "play", "jazz", "for me"], "tags": ["O", "O", "B-genre", "O"]},
        {"tokens": ["play", "jazz", "for", "us"], "entities": [{"span": [1], "type": "genre"}]},
        {"labels": ["O", "O", "B-genre", "O", "O"]},
    ],
)
def test_a_slot_is_found_however_it_is_given(save, seen, fields):
    assert seen(save("a.jsonl", json.dumps({"text": TEXT} | fields))) == [(TEXT, None, "genre=jazz")]


@pytest.mark.parametrize("label", [["a", "b"], {"choices": ["a", "b"]}, '["a", "b"]', "['a', 'b']", "a#b"])
def test_several_labels_are_one_intent(save, seen, label):
    assert seen(save("a.jsonl", json.dumps({"text": "hi", "label": label}))) == [("hi", "a#b")]


def test_tokens_that_pandas_printed_into_a_csv_are_tokens(save, seen):
    content = "tokens,ner_tags\n\"['play', 'jazz']\",\"['O', 'B-genre']\"\n"
    assert seen(save("a.csv", content)) == [("play jazz", None, "genre=jazz")]


def test_tags_that_are_bare_numbers_are_refused(save):
    with pytest.raises(UserError, match="class numbers"):
        read_utterances(save("a.jsonl", '{"tokens": ["a", "b"], "ner_tags": [0, 1]}'), labelled=False)


def test_fields_that_only_sound_like_slots_pass_through(save):
    fields = {"tags": ["vip", "new"], "pred_tags": ["O", "B-x"], "annotation": "fine"}
    (row,) = read_utterances(save("a.jsonl", json.dumps({"text": "a b", "intent": "x"} | fields)))
    assert (row.slots_marked, row.extra) == (False, fields)


def test_a_value_that_the_text_lacks_is_kept_and_counted(save, caplog):
    (row,) = read_utterances(save("a.json", [{"text": "at noon", "intent": "x", "slots": {"time": "12:00"}}]))
    assert (row.slots_marked, row.extra) == (False, {"unplaced_slots": ["time: 12:00"]})
    assert "1 of 1 rows have a slot whose value is not in the text" in caplog.text


@pytest.mark.parametrize(
    "parse",
    [
        "[IN:GO go to [SL:PLACE [IN:FIND [SL:OWNER my ] home ] ] ]",
        "[IN:GO [SL:PLACE my home ] ]",
    ],
)
def test_a_top_parse_gives_its_roots_intent_and_slots(save, seen, parse):
    content = f"domain\tutterance\tsemantic_parse\nmaps\tGo to my home\t{parse}\n"
    assert seen(save("a.tsv", content)) == [("Go to my home", "GO", "PLACE=my home")]


def test_the_parse_that_fits_the_chosen_text_is_read(save, seen):
    content = "en_query\tcs_query\ten_parse\tcs_parse\nplay it\tbajao\t[IN:PLAY play it ]\t[IN:PLAY [SL:X bajao ] ]\n"
    assert seen(save("a.tsv", content), text="cs_query") == [("bajao", "PLAY", "X=bajao")]


def test_an_annotation_stands_for_the_text_where_there_is_no_other(save, seen):
    content = "scenario;intent;answer_annotation\nalarm;set;wake me at [time : six]\nalarm;query;any alarms\n"
    assert seen(save("a.csv", content)) == [("wake me at six", "alarm_set", "time=six"), ("any alarms", "alarm_query")]


def test_translations_are_not_intents(save, seen):
    assert seen(save("a.jsonl", '{"text": "Hello!", "label": ["Guten Tag!"]}')) == [("Hello!", None)]


@pytest.mark.parametrize("end", ["", "\r"])
def test_the_last_line_counts_when_columns_are_found(save, seen, end):
    assert seen(save("a.tsv", f"utterance\tparse\nhi\t[IN:GREET hi ]{end}")) == [("hi", "GREET")]


def test_a_parse_of_another_text_is_an_error(save, seen):
    with pytest.raises(UserError, match="line 2: the labelled words"):
        seen(save("a.tsv", "utterance\tparse\nbye\t[IN:GREET hi ]\n"))


def test_mtops_columns_need_no_header(save, seen):
    lines = "1\tIN:STOP\t\tstop it\tmusic\ten_XX\t[IN:STOP ]\n"
    lines += "2\tIN:PLAY\t5:9:SL:GENRE\tplay jazz\tmusic\ten_XX\t[IN:PLAY [SL:GENRE jazz ] ]\n"
    assert seen(save("a.txt", lines)) == [("stop it", "STOP"), ("play jazz", "PLAY", "GENRE=jazz")]


def test_doccanos_first_exports_have_their_labels_numbers(save, seen):
    assert seen(save("a.jsonl", '{"text": "hi", "annotations": [{"label": 2, "user": 1}]}')) == [("hi", "2")]
