import csv
import itertools
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from nlusift import api
from nlusift.data.formats import write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError
from nlusift.models.settings import FrozenSettings
from nlusift.quality.audit import audit
from nlusift.quality.out_of_fold import out_of_fold_probabilities
from nlusift.quality.scores import confusions, label_quality, log_odds, strongest_rivals


class Words:
    def embed(self, texts):
        return HashingVectorizer(n_features=1024).transform(texts).toarray().astype(np.float32)


def about(topic, intent, count=20):
    drawn = random.Random(intent).sample(list(itertools.combinations(range(9), 5)), count)
    return [Utterance(" ".join(f"{topic}{word}" for word in words), intent, no_slots=True) for words in drawn]


CLEAN = [row for topic in ("music", "weather", "alarm") for row in about(topic, topic)]


def audited(rows, **more):
    return audit(rows, Words().embed([row.text for row in rows]), **more)


def found(rows, **more):
    return [(each.kind, each.rows or each.intents) for each in audited(rows, **more).findings]


def test_the_scores_of_plain_arrays():
    labels, probabilities = np.array([0, 0, 1]), np.array([[0.8, 0.1, 0.1], [0.1, 0.3, 0.6], [0.2, 0.4, 0.4]])
    assert log_odds(labels, probabilities) == pytest.approx(np.log([8, 1 / 6, 1]))
    assert strongest_rivals(labels, probabilities).tolist() == [1, 2, 2]
    assert confusions(labels, probabilities).tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert label_quality(labels, probabilities).argsort().tolist() == [1, 2, 0]


def test_a_common_mix_up_is_suspected_sooner_than_a_rare_one():
    sure, torn = np.eye(3) * 0.97 + 0.01, [[0.6, 0.39, 0.01], [0.6, 0.01, 0.39]]
    classes, labels = [0] * 60 + [1] * 30 + [2] * 30, [0] * 40 + [1] * 50 + [2] * 30
    quality = label_quality(np.array([*labels, 1, 2]), np.array([*sure[classes], *torn]))
    assert quality[-2] < quality[-1]


def test_copies_of_a_wrong_label_do_not_vouch_for_each_other():
    rows = [*CLEAN, *[Utterance("music1 music2 music3 strange", "alarm")] * 6]
    labels, texts = np.unique([row.intent for row in rows], return_inverse=True)[1], [row.text for row in rows]
    assert out_of_fold_probabilities(texts, labels, Words().embed(texts))[-1].argmax() == labels[0]


def test_a_clean_set_has_no_findings():
    assert found(CLEAN) == []


def test_a_wrong_label_scores_lowest_and_gets_the_right_one_unless_a_person_confirmed_it():
    rows = [*CLEAN, Utterance("music1 music2 music3", "alarm")]
    result = audited(rows)
    assert (result.quality.argmin(), result.suggested) == (60, [None] * 60 + ["music"])
    assert found(rows) == [("wrong_label", (60,))]
    assert found(rows, confirmed=rows[-1:]) == []


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ([Utterance(CLEAN[0].text.upper() + "!", "alarm")], ("conflict", (0, 60))),
        ([Utterance(CLEAN[0].text + "?", "music")], ("near_duplicate", (0, 60))),
        ([Utterance(CLEAN[0].text + " x", "music")], ("near_duplicate", (0, 60))),
        (about("taxi", "taxi", 3), ("few_rows", ("taxi",))),
        (about("music", "songs"), ("overlapping_intents", ("music", "songs"))),
        ([Utterance("asdf qwer", "music")], ("outlier", (60,))),
    ],
)
def test_each_kind_is_found(added, expected):
    assert expected in found([*CLEAN, *added])


def test_a_test_row_in_training_is_found():
    assert found(CLEAN, held_out=[Utterance(CLEAN[7].text.title())]) == [("test_leak", (7,))]


def test_a_slot_that_one_row_leaves_unmarked_is_suggested():
    marked = Utterance("weather1 weather2 in New York", "weather", slots=(Slot("city", 21, 29),))
    bare = Utterance("new york weather3 weather4", "weather", no_slots=True)
    elsewhere, unknown = (
        replace(bare, text="new york music1 music2", intent="music"),
        Utterance("in new york", "weather"),
    )
    [finding] = (f for f in audited([*CLEAN, marked, bare, elsewhere, unknown]).findings if f.kind == "missing_slot")
    assert (finding.rows, finding.slots) == ((61,), (Slot("city", 0, 8),))


@pytest.mark.parametrize("rows", [CLEAN[:1], CLEAN[:2], CLEAN[19:21], [Utterance("?", "a"), Utterance("?", "b")]])
def test_a_tiny_set_gets_scores(rows):
    result = audited(rows)
    assert ((result.quality >= 0) & (result.quality <= 1)).all()
    assert "few_rows" in {each.kind for each in result.findings}


def test_the_command_writes_every_row_and_a_page(workspace, monkeypatch):
    monkeypatch.setattr(FrozenSettings, "load_encoder", lambda *_: Words())
    write_utterances([*CLEAN, Utterance("=music1 music2 music3 </script>", "alarm")], Path("train.jsonl"))
    assert "1 wrong_label" in str(api.audit(train="train.jsonl", out="audit"))
    rows = list(csv.DictReader(Path("audit/rows.csv").read_text("utf-8").splitlines()))
    assert list(rows[0])[:6] == ["row", "text", "intent", "label_quality", "suggested", "issues"]
    assert [(row["row"], row["text"][:2], row["suggested"]) for row in rows if row["issues"]] == [("61", "'=", "music")]
    assert "music3 </script>" not in Path("audit/index.html").read_text("utf-8")
    with pytest.raises(UserError, match="also an input"):
        api.audit(train="audit/rows.csv", out="audit")
