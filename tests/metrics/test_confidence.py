import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from nlusift.data.utterance import Slot, Utterance
from nlusift.metrics.confidence import confidence_metrics
from nlusift.metrics.counts import count_rows
from nlusift.metrics.scores import score
from nlusift.report.statistics import influence


def guess(intent, **extra):
    return Utterance("x", intent, extra=extra)


def test_calibration_error_by_hand():
    # One bin holds 0.9, 0.9 with one right (a gap of 0.4); another holds 0.5, 0.5 with both right (0.5).
    predicted = [guess(intent, confidence=p) for intent, p in [("a", 0.9), ("b", 0.9), ("a", 0.5), ("a", 0.5)]]
    counts = count_rows([Utterance("x", "a")] * 4, predicted)
    assert confidence_metrics(counts) == ["ece"]
    assert score("ece", counts) == pytest.approx(0.45)


def test_auroc_is_scikit_learns_with_ties_and_has_an_interval():
    rng = np.random.default_rng(0)
    inside = rng.random(400) < 0.7
    scores = np.round(rng.normal(2.0 * inside), 1)
    gold = [Utterance("x", "a" if known else "oos") for known in inside]
    counts = count_rows(gold, [guess("a", scope_score=value) for value in scores])
    assert score("oos_auroc", counts) == pytest.approx(roc_auc_score(inside, scores))
    samples = (rng.integers(400, size=400) for _ in range(200))
    spread = np.std([roc_auc_score(inside[rows], scores[rows]) for rows in samples])
    assert np.linalg.norm(influence("oos_auroc", counts)[1]) == pytest.approx(spread, rel=0.2)


def test_a_rejection_is_the_answer_only_where_some_gold_rows_are_out_of_scope():
    gold = [Utterance("x", intent) for intent in ("a", "a", "a", "a", "oos", "oos")]
    predicted = [guess("a", out_of_scope=flag) for flag in (False, False, False, True, True, False)]
    counts = count_rows(gold, predicted)
    assert [score(name, counts) for name in ("oos_recall", "false_rejections", "intent_acc")] == [1 / 2, 1 / 4, 4 / 6]
    assert score("intent_acc", count_rows(gold[:4], predicted[:4])) == 1


def test_slots_predicted_on_a_row_that_marks_none_count_only_if_it_is_known_to_have_none():
    slotted = Utterance("to Rome", "go", slots=(Slot("city", 3, 7),))
    for no_slots, f1 in [(False, 1), (True, 2 / 3)]:
        gold = [slotted, Utterance("to Rome", "go", no_slots=no_slots)]
        assert score("slot_f1", count_rows(gold, [slotted, slotted])) == f1


@pytest.mark.parametrize(("extra", "right"), [({"role": "to"}, 1), ({"role": "from"}, 0), ({}, 1)])
def test_roles_are_scored_if_the_system_gives_any(extra, right):
    gold, predicted = (Utterance("to Rome", "go", slots=(Slot("city", 3, 7, e),)) for e in ({"role": "to"}, extra))
    assert score("sentence_acc", count_rows([gold], [predicted])) == right
