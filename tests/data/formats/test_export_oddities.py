"""What the tools do in their real exports, on made-up files."""

from made_up_exports import ALEXA, LEX_V1, WATSON, export

from nlusift.data.formats import left_behind, read_utterances
from nlusift.data.formats.marks import split_of


def task(text, *annotations):
    return {"id": 1, "data": {"text": text}, "annotations": list(annotations)}


def chose(*intents, **others):
    return {"result": [{"from_name": "intent", "value": {"choices": list(intents)}}], **others}


def test_doccanos_fasttext_lines_are_quoted_as_csv_cells(save, seen):
    lines = ['"__label__a hi, you " ', '"__label__b say ""hi""\nto Ann "', '" not, yet "', '"so" he said __label__a']
    assert seen(save("admin.txt", "\n".join(lines))) == [
        ("hi, you", "a"),
        ('say "hi"\nto Ann', "b"),
        ("not, yet", None),
        ('"so" he said', "a"),
    ]


def test_an_unpacked_doccano_export_is_put_to_the_vote(save, seen):
    for name, label in (("admin", "a"), ("bob", "b"), ("eve", "b")):
        path = save(f"export/{name}.jsonl", f'{{"id": 1, "text": "hi", "label": ["{label}"], "Comments": []}}\n')
    assert seen(path.parent) == [("hi", "b")]


def test_an_older_doccano_csv_may_have_unlabelled_rows(save):
    assert [row.text for row in read_utterances(save("all.csv", "id,data,label\n1,hi,a\n2,yo,\n"))] == ["hi"]


def test_a_label_studio_tag_may_have_spaces(save, seen):
    path = save("a.conll", "-DOCSTART- -X- O\nto -X- _ O\nNew -X- _ B-Place name\nYork -X- _ I-Place name\n")
    assert seen(path) == [("to New York", None, "Place name=New York")]


def test_a_label_studio_span_spells_out_its_line_break(save, seen):
    span = {"value": {"start": 3, "end": 11, "text": "New\\nYork", "labels": ["city"]}}
    assert seen(save("a.json", [task("to New\nYork", {"result": [span]})])) == [
        ("to New\nYork", None, "city=New\nYork")
    ]


def test_a_rejected_annotation_is_no_label(save, seen):
    assert seen(save("a.json", [task("hi", chose("a", last_action="rejected"))])) == [("hi", None)]


def test_an_answer_in_json_min_outranks_an_imported_label(save, seen):
    record = {"text": "hi", "label": "old", "id": 1, "sentiment": "new", "annotator": 1, "annotation_id": 1}
    assert seen(save("a.json", [record])) == [("hi", "new")]


def test_the_order_of_a_rows_labels_makes_no_new_class_and_no_dispute(save, seen):
    path = save("a.json", [{"text": "x", "intents": ["book", "change"]}, {"text": "y", "intents": ["change", "book"]}])
    assert [row.intent for row in read_utterances(path)] == ["book#change", "book#change"]
    assert seen(save("b.json", [task("hi", chose("b", "a"), chose("a", "b"))])) == [("hi", "b#a")]


def test_luis_1_counts_a_contraction_as_two_tokens(save, seen):
    utterance = {"text": "i'm in oslo now", "intent": "x", "entities": [{"entity": "city", "startPos": 3, "endPos": 3}]}
    path = save("a.json", {"luis_schema_version": "1.3.0", "utterances": [utterance]})
    assert seen(path) == [("i'm in oslo now", "x", "city=oslo")]


def test_a_list_of_clu_utterances_keeps_its_test_set(save):
    path = save("a.json", [{"text": "hi", "intent": "a", "dataset": "Test"}])
    assert split_of(read_utterances(path)[0]) == "test"


def test_a_watson_reference_to_a_defined_entity_is_a_placeholder(save, seen):
    examples = [{"text": "play @genre"}, {"text": "mail me@genre or @ann"}]
    path = save("a.json", WATSON | {"intents": [{"intent": "x", "examples": examples}]})
    assert seen(path) == [("play jazz", "x", "genre=jazz"), ("mail me@genre or @ann", "x")]


def test_a_dialogflow_template_takes_a_value_of_its_entity(tmp_path, save, seen):
    path = export(tmp_path, "es")
    save("es/intents/stop_usersays_en.json", [{"isTemplate": True, "data": [{"text": "no @genre:style"}]}])
    assert seen(path)[-1] == ("no jazz", "stop", "style=jazz")


def test_an_alexa_skill_is_read_in_one_locale(tmp_path, save, seen, caplog):
    german = {"name": "play", "samples": ["am {Tag}"], "slots": [{"name": "Tag", "type": "AMAZON.DATE"}]}
    save("skill.json", {"manifest": {}})
    save("models/en-US.json", ALEXA)
    save("models/de-DE.json", {"interactionModel": {"languageModel": {"intents": [german]}}})
    assert [row.text for row in read_utterances(tmp_path)] == ["🎷 play jazz", "that's enough"]
    assert "left out: 1 in de-DE" in caplog.text
    assert seen(tmp_path, language="de") == [("am tag", "play", "Tag=tag")]


def test_answers_to_a_slots_prompt_are_counted(save):
    assert "answers to the slots' prompts (1)" in left_behind([save("a.json", LEX_V1)])[0]
