import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from nlusift import api
from nlusift.data.features import tf_idf
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.selection.coverage import covering
from nlusift.selection.select import select_rows
from nlusift.selection.strategies.guarded import Guarded

KNOWN = {"jazz": "music", "rock": "music", "rain": "weather", "snow": "weather"}
NEW = {"polka": "music", "hail": "weather"}


class Model:
    """It knows the KNOWN words, and takes the NEW ones for the wrong class."""

    target, classes = "intent", ("music", "weather")

    def __init__(self):
        self.seen = 0

    def class_probabilities(self, texts):
        self.seen += len(texts)
        music = [{"jazz": 0.98, "rock": 0.98, "hail": 0.8, "polka": 0.2}.get(text.split()[0], 0.02) for text in texts]
        return np.array([music, 1 - np.array(music)], dtype=np.float32).T

    def predict(self, texts):
        return [
            Utterance(text, self.classes[p.argmax()])
            for text, p in zip(texts, self.class_probabilities(texts), strict=True)
        ]


def pool(size, noise=0.0):
    draw, truth = random.Random(0), KNOWN | NEW
    rows = []
    for word in draw.choices(list(truth), [10] * 4 + [2] * 2, k=size):
        [wrong] = set(Model.classes) - {truth[word]}
        filler = " ".join(f"w{number}" for number in draw.sample(range(40), 3))
        rows.append(Utterance(f"{word} {filler}", wrong if draw.random() < noise else truth[word]))
    return rows


def picks(rows, n, model=None, **settings):
    found = select_rows(
        rows, Guarded(**settings), n=n, seed=0, target="intent", attributed=None, model=model or Model()
    )
    return [pick.utterance for pick in found]


def test_tf_idf_is_scikit_learns():
    texts = [["a", "b", "a"], ["b", "c"], ["c", "d", "a"], ["e"], []]
    peer = TfidfVectorizer(analyzer=list, sublinear_tf=True, min_df=2)
    bags, terms = tf_idf(texts, least_texts=2)
    np.testing.assert_allclose(bags.toarray(), peer.fit_transform(texts).toarray())
    assert terms == list(peer.get_feature_names_out())


def test_a_pick_stands_for_its_twin_so_the_next_is_another_kind():
    bags = csr_array([[1.0, 0], [1, 0], [0, 1]])
    found = list(covering(bags, np.array([0.9, 0.8, 0.5])))
    assert [cover.row for cover in found] == [0, 2, 1]
    assert [cover.gain for cover in found[:2]] == pytest.approx([0.9 * (0.9 + 0.8), 0.5 * 0.5])


@pytest.mark.parametrize("noise", [0, 0.2])
def test_it_picks_what_the_model_gets_wrong_and_no_wrong_label(noise):
    found = picks(pool(2000, noise), 10)
    assert {(row.text.split()[0], row.intent) for row in found} == set(NEW.items())
    for row in found:
        assert (row.extra["pick_need"], row.extra["pick_predicted"] != row.intent) == (0.8, True)
        assert sum(word["score"] for word in row.extra["pick_words"]) == pytest.approx(row.extra["pick_score"])
    scores = [row.extra["pick_score"] for row in found]
    assert scores == sorted(scores, reverse=True)


def test_a_budget_beyond_the_models_needs_is_not_filled_with_wrong_labels():
    found = picks(pool(2000, 0.2), 300)
    assert sum(row.intent != (KNOWN | NEW)[row.text.split()[0]] for row in found) < 0.1 * len(found) == 30


def test_copies_of_a_wrong_label_do_not_vouch_for_each_other():
    found = picks(pool(1000) + [Utterance("jazz odd one", "weather")] * 5, 10)
    assert {row.text.split()[0] for row in found} == set(NEW)


def test_the_models_own_labels_do_not_vouch_against_given_ones():
    rows = [row if at % 10 == 0 else replace(row, intent=None) for at, row in enumerate(pool(4000))]
    assert {(row.text.split()[0], row.intent) for row in picks(rows, 4)} == set(NEW.items())


def test_a_class_that_the_model_lacks_is_picked():
    alarms = [Utterance(f"alarm w{number}", "clock") for number in range(30)]
    assert "clock" in {row.intent for row in picks(pool(500) + alarms, 5)}


def test_labels_that_are_none_of_the_models_are_an_error():
    with pytest.raises(UserError, match="none of the model's"):
        picks([replace(row, intent=row.intent.title()) for row in pool(50)], 5)


def test_the_model_sees_the_shortlist_alone_even_of_an_unlabelled_pool():
    model = Model()
    found = picks([replace(row, intent=None) for row in pool(5000)], 10, model, shortlist=300)
    assert model.seen == 300 + 10
    assert {row.extra["pick_labels"] for row in found} == {"model-labelled"}
    assert [row.intent for row in found] == [guess.intent for guess in model.predict([row.text for row in found])]


@pytest.mark.parametrize("texts", [["jazz"], ["jazz", "jazz", "?!"], ["jazz a", "rain b", "polka c"]])
def test_a_tiny_pool_is_picked_whole(texts):
    assert sorted(row.text for row in picks([Utterance(text, "music") for text in texts], 9)) == sorted(texts)


def test_per_class_shares_the_picks_as_the_pool_does():
    rows = [row for at, row in enumerate(pool(4000)) if row.intent == "music" or at % 3 == 0]
    assert [row.intent for row in picks(rows, 20, per_class=True)].count("weather") == 5


def test_it_is_the_default_with_a_model_and_with_a_number_of_picks(workspace):
    run = api.run("dataset=demo", "model=slot_gated", "model.epochs=1", "selection.n=20", "tracking=none", "out=run")
    assert (run.record.cell.arm, run.record.details["selection"]["picked"]) == ("guarded", 20)
    api.select(checkpoint="run", pool="run/picks.jsonl", n=1, out="picks.jsonl")
    assert 0 < json.loads(Path("picks.jsonl").read_text())["pick2_trust"] <= 1
