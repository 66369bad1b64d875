import tiny

from nlusift.data.corpus import Corpus
from nlusift.data.noise import with_confusable_labels
from nlusift.data.splits import SplitSettings, split
from nlusift.data.utterance import Utterance


def test_a_wrong_label_is_the_class_with_the_nearest_words():
    rows = [
        Utterance(text, text.split()[0]) for text in ("play the song", "pause the song", "rain in oslo", "snow in oslo")
    ]
    assert [row.intent for row in with_confusable_labels(rows, 1, 0)] == ["pause", "play", "snow", "rain"]


def test_noise_touches_its_share_of_the_pool_and_nothing_else():
    corpus = Corpus(tiny.rows(400), tiny.rows(50, 1), {"test": tiny.rows(50, 2)})
    clean, noisy = (split(corpus, SplitSettings(name="base", size=100, pool_size=200, noise=n), 3) for n in (0, 0.2))
    assert (clean.base, clean.valid, clean.tests) == (noisy.base, noisy.valid, noisy.tests)
    assert [row.text for row in clean.pool] == [row.text for row in noisy.pool]
    assert sum(ours != theirs for ours, theirs in zip(clean.pool, noisy.pool, strict=True)) == 40


def test_the_explained_rows_are_not_among_those_that_choose_the_weights():
    valid = [Utterance(f"row {number}", "ab"[number % 2]) for number in range(50)]
    data = split(Corpus(tiny.rows(40), valid, {"test": valid[:1]}), SplitSettings(explained=20, valid_size=25), 0)
    assert (len(data.explained), len(data.valid), len({*data.explained, *data.valid})) == (20, 25, 45)
