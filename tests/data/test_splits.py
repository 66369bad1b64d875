from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlusift.data.corpora.demo import DemoSettings
from nlusift.data.corpus import Corpus
from nlusift.data.splits import SplitSettings, partition, split
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

DEMO = DemoSettings().load()
BASE = SplitSettings(name="base")


@given(st.lists(st.sampled_from("aaaaabbc"), min_size=3, max_size=60), st.data())
def test_a_sample_has_its_size_every_class_and_their_proportions(intents, data):
    rows = [Utterance(f"row {number}", intent) for number, intent in enumerate(intents)]
    size = data.draw(st.integers(3, len(rows)))
    sample, rest = partition(rows, size, data.draw(st.integers(0, 9)))
    assert len(sample) == size
    assert Counter(sample + rest) == Counter(rows)
    drawn = Counter(row.intent for row in sample)
    for intent, count in Counter(intents).items():
        assert max(1, count * size / len(rows) - 3) <= drawn[intent] <= count * size / len(rows) + 3


def test_the_base_set_depends_on_the_seed_and_not_on_the_test_labels():
    relabelled = replace(DEMO, tests={"test": [replace(row, intent="other") for row in DEMO.tests["test"]]})
    first, second = split(DEMO, BASE, 0), split(relabelled, BASE, 0)
    assert (first.base, first.pool, first.valid) == (second.base, second.pool, second.valid)
    assert first.base != split(DEMO, BASE, 1).base


@pytest.mark.parametrize(
    ("paper", "settings", "sizes"),
    [
        (None, {"name": "all"}, (1500, 0)),
        (None, {"name": "base"}, (750, 750)),
        (1000, {"name": "base"}, (1000, 500)),
        (1000, {"name": "base", "size": 40}, (40, 1460)),
    ],
)
def test_the_base_size_is_the_users_else_the_papers_else_half(paper, settings, sizes):
    parts = split(replace(DEMO, base_size=paper), SplitSettings.parse(settings), 0)
    assert (len(parts.base), len(parts.pool)) == sizes


def test_a_corpus_with_its_own_pool_keeps_it():
    pool = [Utterance("unlabelled")]
    assert split(replace(DEMO, pool=pool), BASE, 0).pool == pool


def test_impossible_sizes_are_refused():
    with pytest.raises(UserError, match="more than the 1,500 training rows"):
        split(DEMO, SplitSettings(name="base", size=1501), 0)
    with pytest.raises(UserError, match="Use split=base"):
        SplitSettings.parse({"name": "all", "size": 5})


def test_the_tail_is_the_third_with_the_rarest_words():
    train = [Utterance(text, "x") for text in ("play jazz", "play rock", "play rock now")]
    test = [Utterance(text, "x") for text in ("play", "zither solo", "play rock", "Rock!", "jazz zither", "play jazz")]
    tail = split(Corpus(train, [], {"test": test}, has_tail=True), SplitSettings(), 0).tests["tail"]
    assert [row.text for row in tail] == ["zither solo", "jazz zither"]
