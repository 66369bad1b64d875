import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer

from nlusift import api
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.selection.coverage import covering
from nlusift.selection.evidence import Evidence
from nlusift.selection.picks import with_reasons
from nlusift.selection.select import select
from nlusift.selection.shards import MemoryShard
from nlusift.selection.strategies.clean import Clean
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

    def embed(self, texts):
        return HashingVectorizer(n_features=256).transform(texts).toarray().astype(np.float32)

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
    evidence = Evidence("intent", model=model or Model())
    return with_reasons(select([MemoryShard(rows)], Guarded(**settings), evidence, n=n, seed=0).picks)


def test_a_pick_stands_for_its_twin_so_the_next_is_another_kind():
    bags = csr_array([[1.0, 0], [1, 0], [0, 1]])
    found = list(covering(bags, np.array([0.9, 0.8, 0.5]), np.ones(3)))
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


def test_a_mixed_pool_shares_the_picks_between_rows_to_add_and_rows_to_label():
    rows = [row if at % 4 == 0 else replace(row, intent=None) for at, row in enumerate(pool(1200))]
    found = picks(rows, 16)
    assert {(row.text.split()[0], row.intent) for row in found[:4]} == set(NEW.items())
    assert [row.intent for row in found[4:]] == [None] * 12


def test_an_underconfident_model_does_not_need_the_rows_that_it_gets_right():
    class Unsure(Model):
        classes = (*Model.classes, *(f"other{number}" for number in range(38)))

        def class_probabilities(self, texts):
            return np.pad(0.3 * super().class_probabilities(texts), ((0, 0), (0, 38)), constant_values=0.7 / 38)

    assert {row.text.split()[0] for row in picks(pool(2000), 30, Unsure())} == set(NEW)


@pytest.mark.parametrize("shortlist", [20_000, 700])
def test_clean_keeps_the_right_labels_in_the_pools_order(shortlist):
    rows = [*pool(2000, 0.2), Utterance("jazz unlabelled")]
    found = select([MemoryShard(rows)], Clean(shortlist=shortlist), Evidence("intent", model=Model()), n=0, seed=0)
    kept = [pick.row for pick in found.picks]
    right = {at for at, row in enumerate(rows) if row.intent == (KNOWN | NEW)[row.text.split()[0]]}
    assert kept == sorted(kept)
    assert len(right - set(kept)) < 0.02 * len(right) and len(set(kept) - right) < 0.1 * (2000 - len(right))


def test_a_class_that_the_model_lacks_is_picked():
    alarms = [Utterance(f"alarm w{number}", "clock") for number in range(30)]
    assert "clock" in {row.intent for row in picks(pool(500) + alarms, 5)}


def test_rows_labelled_out_of_scope_do_not_take_the_budget():
    strays = [Utterance(f"stray{number % 90} stray{number % 70} x", "out_of_scope") for number in range(500)]
    assert [row.intent for row in picks(pool(500) + strays, 10)].count("out_of_scope") <= 2


def test_labels_that_are_none_of_the_models_are_an_error():
    with pytest.raises(UserError, match="none of the model's"):
        picks([replace(row, intent=row.intent[:2]) for row in pool(50)], 5)


def test_labels_in_another_case_are_the_models():
    assert picks([replace(row, intent=row.intent.title()) for row in pool(200)], 5) == picks(pool(200), 5)


def test_the_model_sees_the_shortlist_alone_even_of_an_unlabelled_pool():
    model = Model()
    found = picks([replace(row, intent=None) for row in pool(5000)], 10, model, shortlist=300)
    assert model.seen == 300 + 2 * 10
    guesses = model.predict([row.text for row in found])
    assert [(row.intent, row.extra["pick_predicted"]) for row in found] == [(None, guess.intent) for guess in guesses]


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
