import random

import pytest
import tiny
from seqscore.scoring import score_label_sequences

from nlusift.data.tags import slots_of, tags_of
from nlusift.data.utterance import Slot, Utterance
from nlusift.metrics.counts import count_rows
from nlusift.metrics.scores import score
from nlusift.metrics.torch import SemER, UtteranceMetrics


def tagged(tags, intent="play", domain=None):
    """An utterance of one-letter words, `a b c ...`, with these tags."""
    tags = tags.split() if isinstance(tags, str) else tags
    spans = [(2 * i, 2 * i + 1) for i in range(len(tags))]
    return Utterance(" ".join("abcdefghijkl"[: len(tags)]), intent, domain, slots_of(tags, spans), no_slots=True)


def measure(metric, gold, predicted):
    return score(metric, count_rows(gold, predicted))


@pytest.mark.parametrize("seed", range(5))
def test_slot_f1_equals_seqscores_conlleval_on_random_and_invalid_tags(seed):
    draw = random.Random(seed)
    tags = ["O", "O", "B-x", "I-x", "B-from-city", "I-from-city"]
    gold = [draw.choices(tags, k=draw.randint(1, 10)) for _ in range(60)]
    predicted = [[draw.choice(tags) if draw.random() < 0.3 else tag for tag in row] for row in gold]
    assert any(row[0].startswith("I-") for row in predicted)
    expected = score_label_sequences(predicted, gold, "BIO", repair="conlleval")[0].f1
    assert measure("slot_f1", list(map(tagged, gold)), list(map(tagged, predicted))) == pytest.approx(expected)


def test_tags_survive_the_way_through_slots():
    tags, spans = ["B-x", "B-x", "I-x", "O", "B-from-city"], [(2 * i, 2 * i + 1) for i in range(5)]
    assert tags_of(slots_of(tags, spans), spans) == tags


def test_labels_unseen_in_training_are_errors():
    network = tiny.settings("slot_gated").build(tiny.rows(40))
    gold = [Utterance("play jazz", "never_trained", slots=(Slot("new_type", 5, 9),))]
    predicted = network.predict(["play jazz"])
    assert [measure(name, gold, predicted) for name in ("intent_acc", "slot_f1", "sentence_acc")] == [0, 0, 0]


def test_the_lenient_protocol_accepts_any_of_the_gold_intents():
    gold = [tagged("O", "flight#fare")] * 4
    predicted = [tagged("O", intent) for intent in ("fare#flight", "fare", "flight", "fare#meal")]
    assert measure("intent_acc", gold, predicted) == 1 / 4
    assert measure("intent_acc_any", gold, predicted) == 3 / 4


@pytest.mark.parametrize(
    ("gold", "predicted", "rate"),
    [
        pytest.param(tagged("B-x O B-y"), tagged("B-x O B-y"), 0, id="right"),
        pytest.param(tagged("B-x O O"), tagged("B-x O B-y"), 1 / 2, id="insertion"),
        pytest.param(tagged("B-x O B-y"), tagged("O O B-y"), 1 / 3, id="deletion"),
        pytest.param(tagged("B-x I-x O"), tagged("B-x O O"), 1 / 2, id="wrong value"),
        pytest.param(tagged("B-x O"), tagged("B-y O", "stop"), 2 / 2, id="wrong type and intent"),
        pytest.param(tagged("B-x", domain="music"), tagged("B-x", domain="video"), 1 / 2, id="wrong domain"),
        pytest.param(tagged("O O O"), tagged("B-x B-x B-y", "stop"), 4 / 1, id="above one"),
    ],
)
def test_semer_on_cases_worked_on_paper(gold, predicted, rate):
    assert measure("semer", [gold], [predicted]) == pytest.approx(rate)


def test_semer_sums_counts_within_a_domain_and_weights_domains_by_their_utterances():
    gold = [tagged("B-x B-y", domain="music"), tagged("O", domain="music"), tagged("O", domain="clock")]
    predicted = [tagged("B-x O", domain="music"), tagged("O", domain="music"), tagged("O", domain="music")]
    metric = SemER(["music", "clock"])
    metric.update(predicted[:1], gold[:1])
    metric.update(predicted[1:], gold[1:])
    rates = {name: value.item() for name, value in metric.compute().items()}
    assert rates == pytest.approx({"semer/music": 1 / 4, "semer/clock": 1, "semer": 2 / 3 * 1 / 4 + 1 / 3})


def test_a_sentence_is_right_only_with_its_intent_and_all_its_slots():
    metric = UtteranceMetrics(["sentence_acc", "intent_acc"])
    metric.update([tagged("B-x"), tagged("O"), tagged("B-x", "stop")], [tagged("B-x")] * 3)
    assert {name: value.item() for name, value in metric.compute().items()} == {
        "sentence_acc": 1 / 3,
        "intent_acc": 2 / 3,
    }
