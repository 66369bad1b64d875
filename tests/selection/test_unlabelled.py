"""Pools without labels, in a world where a text's words say what it is about."""

import csv
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import HashingVectorizer

from nlusift import api
from nlusift.data.corpus import Corpus
from nlusift.data.formats import write_utterances
from nlusift.data.labelling import LabellingSplit
from nlusift.data.utterance import Slot, Utterance
from nlusift.merge.settled import remember, settled_path, settled_row
from nlusift.selection import similarity
from nlusift.selection.evidence import Evidence
from nlusift.selection.select import select
from nlusift.selection.shards import MemoryShard
from nlusift.selection.strategies.badge import Badge
from nlusift.selection.strategies.guarded import Guarded
from nlusift.selection.strategies.herding import Herding

KNOWN = ("alarm", "music", "weather")


def about(topic, count, seed=0, words=14):
    draw = random.Random(f"{topic}{seed}")
    return [" ".join([topic, topic, *(f"{topic}{n}" for n in draw.sample(range(words), 4))]) for _ in range(count)]


TRAIN = [Utterance(text, topic) for topic in KNOWN for text in about(topic, 3, seed=1)]
SERVED = [text for topic in KNOWN for text in about(topic, 60)]
STRAYS = [" ".join(f"stray{n}" for n in random.Random(row).sample(range(150), 4)) for row in range(200)]


class Model:
    target, classes = "intent", KNOWN

    def embed(self, texts):
        return HashingVectorizer(n_features=2048).transform(texts).toarray().astype(np.float32)

    def class_probabilities(self, texts):
        return softmax(3 * self.embed(texts) @ self.embed(KNOWN).T, axis=1)

    def predict(self, texts):
        rows = zip(texts, self.class_probabilities(texts), strict=True)
        return [Utterance(text, KNOWN[p.argmax()], extra={"confidence": float(p.max())}) for text, p in rows]


def picked(texts, n, strategy=None, train=TRAIN, **evidence):
    pool, evidence = (
        MemoryShard(list(map(Utterance, texts))),
        Evidence("intent", model=Model(), train=train, **evidence),
    )
    return select([pool], strategy or Guarded(), evidence, n=n, seed=0, skip_repeats=True)


def topics(found):
    return Counter(pick.utterance.text.split()[0].rstrip("0123456789") for pick in found.picks)


def test_it_passes_over_stray_rows_where_herding_spends_its_picks():
    assert topics(picked(SERVED + STRAYS, 20))["stray"] <= 2
    assert topics(picked(SERVED + STRAYS, 20, Herding()))["stray"] >= 15


def test_an_intent_that_training_lacks_is_reported_and_picked():
    taxis = sorted(set(about("taxi", 30)))
    found = picked(SERVED + STRAYS + taxis, 20)
    assert (found.groups[0].rows, found.groups[0].keywords[0]) == (len(taxis), "taxi")
    assert set(found.groups[0].examples) <= set(taxis)
    assert {pick.reasons.group for pick in found.picks if pick.utterance.text in taxis} == {1}


def test_rows_that_share_a_known_slot_value_are_no_group():
    train = [
        *TRAIN,
        Utterance(f"{SERVED[0]} taxi", "alarm", slots=(Slot("for", len(SERVED[0]) + 1, len(SERVED[0]) + 5),)),
    ]
    assert "taxi" not in [group.keywords[0] for group in picked(SERVED + about("taxi", 30), 5, train=train).groups]


@pytest.mark.parametrize("shortlist", [20_000, 60])
def test_frequent_texts_are_picked_with_their_counts_even_from_a_sample(shortlist):
    frequent = about("music", 4, seed=7)
    found = picked(SERVED + frequent * 50, 10, Guarded(shortlist=shortlist))
    counts = {pick.utterance.text: pick.reasons.count for pick in found.picks}
    assert [counts.get(text) for text in frequent] == [50] * 4


def test_small_talk_and_rows_like_those_marked_out_of_scope_are_passed_over():
    pool = SERVED + ["thanks", "hello there", "okay"] * 40 + about("taxi", 30, words=6)
    assert set(topics(picked(pool, 20, encoder=Model(), out_of_scope=about("taxi", 1, seed=3, words=6)))) == set(KNOWN)


def test_herding_equals_its_definition():
    texts, model = sorted(set(SERVED[::3] + STRAYS[:20])), Model()
    vectors, ranked = model.embed(texts), np.sort(model.class_probabilities(texts), axis=1)
    kernel, weights = np.exp(2 * (vectors @ vectors.T - 1)), 1 - (ranked[:, -1] - ranked[:, -2])
    covered = np.exp(2 * ((vectors @ model.embed([row.text for row in TRAIN]).T).max(axis=1) - 1))
    for pick in picked(texts, 15, Herding()).picks:
        gains = np.maximum(kernel - covered, 0) @ weights
        assert pick.reasons.score == pytest.approx(gains[pick.row], abs=1e-4) == pytest.approx(gains.max(), abs=1e-4)
        covered = np.maximum(covered, kernel[pick.row])


def test_badge_starts_from_the_largest_gradient_and_takes_no_twin_of_a_pick():
    twins = [" ".join(random.Random(row).sample(STRAYS[0].split(), 4)) for row in range(50)]
    found = picked(SERVED + twins, 10, Badge())
    assert (found.picks[0].utterance.text in twins, topics(found)["stray"]) == (True, 1)


@pytest.mark.parametrize("strategy", [Guarded(), Herding(), Badge()], ids=lambda strategy: strategy.name)
@pytest.mark.parametrize("texts", [[], ["music"], ["?", "!"], SERVED[::10]], ids=len)
def test_a_small_pool_is_picked_whole_also_in_parts(strategy, texts, monkeypatch):
    monkeypatch.setattr(similarity, "_COMPARED_AT_ONCE", 7)
    assert sorted(pick.utterance.text for pick in picked(texts, 30, strategy).picks) == sorted(texts)


@pytest.fixture
def files(workspace, monkeypatch):
    monkeypatch.setattr("nlusift.api._evidence.trained", lambda *_: (Model(), None))
    write_utterances(TRAIN, Path("train.csv"))


def test_the_command_needs_no_checkpoint_and_picks_no_settled_row(files):
    write_utterances([Utterance(text, extra={"id": "7"}) for text in SERVED[:3] + SERVED[:1]], Path("logs.csv"))
    remember(settled_path(Path("train.csv")), [], [settled_row(SERVED[1], "skipped")])
    printed = str(api.select(train="train.csv", pool="logs.csv", n=5, out="picks.csv"))
    rows = list(csv.DictReader(Path("picks.csv").read_text("utf-8").splitlines()))
    assert {(row["text"], row["intent"], row["id"], row["pick_predicted"], row["pick_count"]) for row in rows} == {
        (SERVED[0], "", "7", "alarm", "2"),
        (SERVED[2], "", "7", "alarm", "1"),
    }
    assert list(rows[0])[:3] == ["text", "intent", "pick_predicted"]
    assert all(row["pick_reason"].startswith("The model takes it for alarm") for row in rows)
    assert "75.0% of the traffic" in printed and "picks.html" in printed


def test_random_draws_from_a_pool_without_labels_and_needs_no_model(workspace):
    Path("logs.txt").write_text("\n".join(SERVED[:9]))
    picks = api.select(pool="logs.txt", selection="random", n=4, out="picks.csv").picks
    assert [row.intent for row in picks] == [None] * 4


@pytest.mark.parametrize("pool", [None, "logs.jsonl"])
@pytest.mark.parametrize("nested", [True, False])
def test_logged_predictions_stand_for_the_model_and_are_no_labels(files, pool, nested):
    with Path("logs.jsonl").open("w") as file:
        for text, confidence in zip(SERVED, [0.99, 0.5, 0.98], strict=False):
            guess = {"name": "Music", "confidence": confidence}
            fields = {"intent": guess} if nested else {"intent": "Music", "confidence": confidence}
            print(json.dumps({"text": text, **fields}), file=file)
    [pick] = api.select(train="train.csv", predictions="logs.jsonl", pool=pool, n=1, out="p.jsonl").picks
    assert (pick.text, pick.intent) == (SERVED[1], None)
    assert (pick.extra["pick_predicted"], pick.extra["pick_confidence"]) == ("music", 0.5)


@pytest.mark.parametrize(
    ("others", "columns", "intent"),
    [
        ("confidence", {}, None),
        ("Intent Confidence", {}, None),
        ("confidence", {"intent": "intent"}, "music"),
        ("asr_confidence", {}, "music"),
        ("predicted_intent,confidence", {}, "music"),
    ],
)
def test_a_flat_logs_guesses_are_no_labels_in_a_pool_either(files, others, columns, intent):
    cells = "alarm," * others.count(",") + "0.9"
    Path("logs.csv").write_text(f"text,intent,{others}\n" + "".join(f"{text},music,{cells}\n" for text in SERVED[:9]))
    picks = api.select(train="train.csv", pool="logs.csv", columns=columns, n=2, out="p.jsonl").picks
    assert [pick.intent for pick in picks] == [intent] * 2
    assert [pick.extra.get("raw_intent") for pick in picks] == [None if intent else "music"] * 2


@pytest.mark.parametrize(
    ("traffic", "intents", "strays"), [("even", 10, 0), ("skewed", 8, 0), ("out_of_scope", 10, 50)]
)
def test_simulated_labelling_hides_the_labels(traffic, intents, strays, monkeypatch):
    monkeypatch.setattr("nlusift.data.labelling.out_of_scope_requests", lambda: list(map(Utterance, STRAYS)))
    rows = [Utterance(f"{intent} {row}", str(intent)) for intent in range(10) for row in range(60)]
    data = LabellingSplit(traffic=traffic, pool_size=100).draw(
        Corpus(rows, [], {"test": []}), 0, needs_validation=False
    )
    assert list(Counter(row.intent for row in data.base).values()) == [3] * intents
    assert data.pool == [Utterance(row.text) for row in data.answers] and len(data.pool) == 100
    assert sum(row.intent is None for row in data.answers) == strays and not set(data.base) & set(data.answers)
    assert (Counter(row.intent for row in data.answers if row.intent).most_common(1)[0][1] > 20) == (
        traffic == "skewed"
    )
