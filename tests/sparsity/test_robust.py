from collections import Counter

import pytest
import tiny
import torch
from sparsity.small_task import trained_task

from nlusift.augment.rewriting import Rewriter
from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import BLANK, token_spans
from nlusift.models import checkpoint
from nlusift.models.recurrent import word_counts
from nlusift.sparsity.settings import Rewriting, RobustSettings

TRIP = Utterance("fly from New York to bob's city", "fly", None, (Slot("from", 9, 17), Slot("to", 21, 31)))


def rewrites(rows, passes=200, **rates):
    rewriter = Rewriter(rows, word_counts(rows), Rewriting(**dict.fromkeys(Rewriting.model_fields, 0) | rates), seed=0)
    return [row for _ in range(passes) for row in rewriter.one_pass()]


def values(row):
    return sorted((slot.type, row.value(slot)) for slot in row.slots)


def test_with_no_chance_of_change_a_row_stays():
    assert rewrites([TRIP], 1) == [TRIP]


def test_a_phrase_moves_with_the_words_that_lead_to_it():
    assert {row.text for row in rewrites([TRIP], move=1)} == {TRIP.text, "to bob's city fly from New York"}


def test_moving_inserting_and_deleting_leave_every_value_whole():
    made = rewrites([TRIP], move=0.5, insert=0.3, delete=0.3, misread=0.5)
    assert len({row.text for row in made}) > 50
    assert all(values(row) == values(TRIP) for row in made)


def test_a_value_is_swapped_only_for_one_of_its_type():
    rows = tiny.rows(30)
    made = rewrites(rows, 5, swap=1)
    assert {value for row in made for value in values(row)} == {value for row in rows for value in values(row)}
    assert [row.slots[0].type for row in made] == [row.slots[0].type for row in rows] * 5
    assert [row.text for row in made] != [row.text for row in rows] * 5


def test_words_are_blanked_at_their_rate_and_those_met_once_besides():
    rows = [Utterance("common rare", "a"), Utterance("common", "b")]
    made = rewrites(rows, 2000, blank=0.1, blank_rare=0.5)
    left = Counter(row.text[start:end] for row in made for start, end in token_spans(row.text))
    assert left.keys() == {"common", "rare", BLANK}
    assert (left["common"] / 4000, left["rare"] / 2000) == pytest.approx((0.9, 0.45), abs=0.03)


def test_an_unknown_word_is_read_between_its_nearest_word_and_the_unknown_one():
    network = tiny.settings("slot_gated", embedding_size=1).build([Utterance("dixon martha", "a")])
    network.embeddings.weight.data[:] = torch.tensor([[100.0], [10], [20]])
    network.embeddings.lexicon = ["dixon", "martha"]
    [encoded] = network.encode(["Marhta dicksonx zzz dixon"])  # Winkler's examples: 0.961 and 0.813
    assert network.embeddings(torch.tensor(encoded.ids)).flatten().tolist() == pytest.approx([20, 91, 100, 10])


def test_a_robust_model_reads_misspelt_rows_also_once_saved(tmp_path):
    train, settings = tiny.rows(300), tiny.settings("slot_gated")

    task = trained_task(settings, train, [])
    rates = dict.fromkeys(Rewriting.model_fields, 0.1)
    robust = RobustSettings(name="robust", rewriting=rates, near_words=True, dropout=0.1).apply(task)
    checkpoint.save(robust.network, settings, tmp_path)
    guesses = checkpoint.load(tmp_path).predict(["paly jaz", "pausing jazz", "forcast olso"])
    assert [(row.intent, values(row)) for row in guesses] == [
        ("play", [("genre", "jaz")]),
        ("pause", [("genre", "jazz")]),
        ("forecast", [("city", "olso")]),
    ]
