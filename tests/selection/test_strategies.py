import random
from collections import Counter
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlusift.attribution.attributed import Attributed, AttributedWord
from nlusift.attribution.word_scores import word_scores
from nlusift.data.duplicates import dedup_key
from nlusift.data.split_texts import SplitTexts
from nlusift.data.utterance import Utterance
from nlusift.data.words import words
from nlusift.selection import candidates, gains
from nlusift.selection.evidence import Evidence
from nlusift.selection.picks import with_reasons
from nlusift.selection.select import select
from nlusift.selection.shards import MemoryShard
from nlusift.selection.strategies.all import All
from nlusift.selection.strategies.diversity import Diversity
from nlusift.selection.strategies.greedy import Greedy
from nlusift.selection.strategies.margin import Margin
from nlusift.selection.strategies.none import NoSelection
from nlusift.selection.strategies.random import Random


def algorithm_1(n, g, pool, discount=True, repeats=False):
    """The paper's algorithm, line by line, in exact arithmetic."""
    counts = dict.fromkeys(g, 1)
    selected = {}
    for _ in range(n):
        h = {
            i: sum(Fraction(g[w, c]) / counts[w, c] for w in (u.split() if repeats else set(u.split())) if (w, c) in g)
            for i, (u, c) in enumerate(pool)
            if i not in selected
        }
        best = max(h, key=h.get, default=None)  # the first of equals
        if best is None or h[best] == 0:
            break
        selected[best] = float(h[best])
        u, c = pool[best]
        for w in set(u.split()):
            if discount and (w, c) in g:
                counts[w, c] += 1
    return selected


def pick(pool, settings, n, scores=None, model=None, seed=0, shards=1):
    rows = [Utterance(text, label) for text, label in pool]
    size = len(rows) // shards + 1
    parts = [MemoryShard(rows[start : start + size]) for start in range(0, len(rows), size)]
    return select(parts, settings, Evidence("intent", scores or {}, (), model), n=n, seed=seed).picks


def rows_of(picks):
    return [pick.row for pick in picks]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (Diversity(), {}),
        (Greedy(), {"discount": False}),
        (Greedy(count_repeats=True), {"discount": False, "repeats": True}),
    ],
    ids=["diversity", "greedy", "repeats"],
)
def test_picks_equal_a_literal_algorithm_1(monkeypatch, settings, options, seed):
    # Limits this small make a small pool go through every level of shortlist.
    monkeypatch.setattr(gains, "SHORTLIST_SIZES", (40, 12, 3))
    monkeypatch.setattr(candidates, "_SORTED_AT_ONCE", 30)
    rng = random.Random(seed)
    vocabulary = [f"w{i}" for i in range(rng.choice([4, 10, 25]))]
    draw = [lambda: 1.0, lambda: float(rng.randint(1, 4)), lambda: rng.expovariate(1)][seed % 3]
    g = {(word, label): draw() for word in vocabulary for label in "ab" if rng.random() < 0.7}
    pool = [(" ".join(rng.choices(vocabulary, k=rng.randint(0, 6))), rng.choice("aabbc")) for _ in range(90)]
    n = rng.choice([15, 40, 100])

    picks = pick(pool, settings, n, g, shards=1 + seed % 4)

    expected = algorithm_1(n, g, pool, **options)
    assert rows_of(picks) == list(expected)
    for found, score in zip(picks, expected.values(), strict=True):
        assert found.reasons.score == pytest.approx(score)
        assert sum(word.score for word in found.reasons.words) == pytest.approx(score)


@pytest.mark.parametrize("pool", [["a b c", "d e f"], ["d e f", "a b c"]])
def test_the_order_of_a_sum_does_not_break_a_tie(pool):
    assert 0.1 + 0.2 + 0.3 != 0.3 + 0.2 + 0.1
    g = {(word, "x"): score for word, score in zip("abcdef", [0.1, 0.2, 0.3, 0.3, 0.2, 0.1], strict=True)}
    assert rows_of(pick([(text, "x") for text in pool], Diversity(), 2, g)) == [0, 1]


@given(
    st.lists(st.text(st.sampled_from("aSs É’'-.:,7\t\n\u00a0\u0301\u200d播放ß😀"), max_size=12), min_size=1, max_size=8)
)
def test_a_batch_splits_as_each_text_does_alone(texts):
    split = SplitTexts.of(pl.Series(texts))
    found = [split.forms.gather(tokens).to_list() for tokens in np.split(split.tokens, split.bounds[1:-1])]
    assert found == [words(text) for text in texts]
    assert len(set(split.keys())) == len(set(map(dedup_key, texts)))


def test_a_pick_names_its_words_and_the_errors_behind_them():
    errors = [
        Attributed(4, "tell jokes", "Books", "Fun", (AttributedWord(0, 4, -1, 0), AttributedWord(5, 10, -9, 0)), 0, 50),
        Attributed(7, "Bedtime", "Books", "Alarm", (AttributedWord(0, 7, -2, 1),), 0, 50),
        Attributed(9, "tell", "Music", "Fun", (AttributedWord(0, 4, -5, 0),), 0, 50),
    ]
    pool = [Utterance("read", "x", "Books"), Utterance("Tell a BEDTIME story!", "x", "Books", extra={"id": 12})]

    [found] = select(
        [MemoryShard(pool)], Diversity(), Evidence("domain", word_scores(errors), errors), n=2, seed=0
    ).picks

    assert found.row == 1
    assert with_reasons([found])[0].extra == {
        "id": 12,
        "pick_rank": 1,
        "pick_score": 4.0,
        "pick_reason": "It has words that mislead the model on rows of Books: “bedtime”, “tell”.",
        "pick_words": [{"word": "bedtime", "score": 3.0}, {"word": "tell", "score": 1.0}],
        "pick_errors": [
            {"row": 8, "text": "Bedtime", "predicted": "Alarm"},
            {"row": 5, "text": "tell jokes", "predicted": "Fun"},
        ],
    }


def test_without_errors_there_are_no_picks():
    assert pick([("a", "x")], Greedy(), 2) == []


@pytest.mark.parametrize("settings", [Diversity(), Random(per_class=True), All(), NoSelection()])
def test_an_empty_pool_gives_no_picks(settings):
    assert pick([], settings, 2) == []


def test_per_class_shares_picks_as_the_pool_does_and_passes_on_what_is_unused():
    pool = [("w", "big")] * 60 + [("w", "mid")] * 30 + [("w", "small")] * 10
    g = {("w", "big"): 1.0, ("w", "mid"): 2.0, ("w", "small"): 3.0}

    def shares(pool, settings):
        return Counter(found.utterance.intent for found in pick(pool, settings, 10, g))

    assert shares(pool, Greedy()) == {"small": 10}
    assert shares(pool, Greedy(per_class=True)) == {"big": 6, "mid": 3, "small": 1}
    assert shares(pool, Random(per_class=True)) == {"big": 6, "mid": 3, "small": 1}
    two_usable = [("other", "big")] * 58 + pool[58:]
    assert shares(two_usable, Diversity(per_class=True)) == {"big": 2, "mid": 6, "small": 2}


def test_random_picks_follow_the_seed_and_not_the_shards():
    pool = [(f"row {i}", "x") for i in range(50)]
    picked = rows_of(pick(pool, Random(), 10, seed=1))
    assert len(set(picked)) == 10
    assert rows_of(pick(pool, Random(), 10, seed=1, shards=3)) == picked
    assert rows_of(pick(pool, Random(), 10, seed=2)) != picked


def test_margin_picks_the_closest_calls_first():
    class Model:
        target, classes = "intent", "xyz"

        def predict(self, texts):
            return [Utterance(text, "x") for text in texts]

        def class_probabilities(self, texts):
            return np.array([text.split() for text in texts], dtype=np.float32)

    pool = [(text, "x") for text in [".8 .1 .1", ".1 .5 .4", ".45 .1 .45", ".4 .5 .1", ".6 .3 .1"]]
    picks = pick(pool, Margin(), 3, model=Model())
    assert rows_of(picks) == [2, 1, 3]
    assert [found.reasons.score for found in picks] == pytest.approx([0, 0.1, 0.1])


def test_all_takes_the_whole_pool_and_none_nothing():
    pool = [("a", "x"), ("a", "x"), ("b", "y")]
    assert rows_of(pick(pool, All(), 1)) == [0, 1, 2]
    assert pick(pool, NoSelection(), 1) == []
