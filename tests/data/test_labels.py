import pytest

from nlusift.data.labels import LabelAligner, align_labels
from nlusift.data.utterance import Slot, Utterance

TRAIN = [
    Utterance("to Rome", "book_flight", "Travel", (Slot("to_city", 3, 7),)),
    Utterance("how much", "fare"),
    Utterance("sing", "oos"),
]


@pytest.mark.parametrize(
    ("given", "aligned"),
    [
        ("Book Flight", "book_flight"),
        (" BOOK_FLIGHT ", "book_flight"),
        ("BookFlight", "book_flight"),
        ("Fare#book flight", "fare#book_flight"),
        ("Out of scope", "oos"),
        ("book_flights", "book_flights"),
    ],
)
def test_an_intent_takes_the_spelling_of_the_training_rows(given, aligned):
    assert align_labels([Utterance("x", given)], TRAIN) == [Utterance("x", aligned)]


def test_domains_and_slot_types_are_aligned_too():
    row = Utterance("to Oslo", None, "travel", (Slot("To City", 3, 7),))
    assert align_labels([row], TRAIN) == [Utterance("to Oslo", None, "Travel", (Slot("to_city", 3, 7),))]


def test_two_known_classes_that_look_alike_stay_apart():
    aligner = LabelAligner(intents=["Greet", "greet"])
    assert [aligner.intent(name) for name in ("Greet", "greet")] == ["Greet", "greet"]


def test_a_row_that_no_intent_fits_is_out_of_scope_and_an_unlabelled_one_stays_unlabelled():
    rows = [Utterance("a", no_intent=True), Utterance("b")]
    assert [row.intent for row in align_labels(rows, TRAIN)] == ["oos", None]
    assert [row.intent for row in align_labels(rows, TRAIN[:2])] == ["out_of_scope", None]
