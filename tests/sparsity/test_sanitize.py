from hypothesis import given
from hypothesis import strategies as st

from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import token_spans, vocabulary_form
from nlusift.sparsity.sanitize import blank, sanitized

TEXT = "please fly from Oslo to New Delhi"
FROM, TO = Slot("from", 16, 20), Slot("to", 24, 33)
ROW = Utterance(TEXT, "flight", slots=(FROM, TO))
USEFUL = {"fly", "from", "to", "new"}


def outcome(intent, *slots):
    row = sanitized(ROW, Utterance(TEXT, intent, slots=slots), USEFUL)
    assert row.extra["original_text"] == TEXT
    return row.text, [(slot.type, row.value(slot)) for slot in row.slots]


def test_a_row_that_is_all_right_is_blanked():
    assert outcome("flight", FROM, TO) == (".BLK fly from .BLK to New .BLK", [("from", ".BLK"), ("to", "New .BLK")])


def test_a_row_with_the_wrong_intent_stays_as_it_is():
    assert outcome("fare", FROM, TO) == (TEXT, [("from", "Oslo"), ("to", "New Delhi")])


def test_a_row_with_a_wrong_slot_keeps_that_values_words():
    kept = (".BLK fly from .BLK to New Delhi", [("from", ".BLK"), ("to", "New Delhi")])
    assert outcome("flight", FROM, Slot("to", 24, 27)) == kept
    assert outcome("flight", FROM) == kept


def test_a_word_wrongly_taken_for_a_value_is_kept():
    assert outcome("flight", Slot("name", 0, 6), FROM, TO)[0] == "please fly from .BLK to New .BLK"


@given(st.lists(st.sampled_from(["a", "b", "7", " ", "'s", ",", ".", "東"]), min_size=1).map("".join), st.data())
def test_blanking_keeps_the_tokens_and_their_tags_in_place(text, data):
    spans = token_spans(text)
    index = data.draw(st.integers(0, len(spans) - 1)) if spans else None
    useful = data.draw(st.sets(st.sampled_from(["a", "b", "0", ",", "東"])))
    row = blank(Utterance(text, "x", slots=() if index is None else (Slot("s", *spans[index]),)), useful)
    forms = [vocabulary_form(text[a:b]) for a, b in spans]
    after = token_spans(row.text)
    assert [vocabulary_form(row.text[a:b]) for a, b in after] == [f if f in useful else ".blk" for f in forms]
    assert [(slot.start, slot.end) for slot in row.slots] == ([] if index is None else [after[index]])
