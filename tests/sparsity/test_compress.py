import pytest
import tiny
import torch
from sparsity.small_task import trained_task

from nlusift.data.utterance import Utterance
from nlusift.models import checkpoint
from nlusift.sparsity.quantise import quantised
from nlusift.sparsity.settings import CompressSettings
from nlusift.sparsity.vocabulary import ranked_vocabulary

TRAIN, VALID = tiny.rows(400), tiny.rows(60, seed=1)


@pytest.fixture(scope="module")
def task():
    settings = tiny.settings("slot_gated")
    return trained_task(settings, TRAIN, VALID)


def compress(task, **changes):
    return CompressSettings(**{"name": "compress", "max_loss": 0, "shared": 32, "refit": 0.5, **changes}).apply(task)


def test_a_far_word_keeps_its_vector_twins_share_their_mean_and_a_faint_word_goes():
    network = tiny.settings("slot_gated", embedding_size=2).build([Utterance("a b c d", "one")])
    network.embeddings.weight.data[1:] = torch.tensor([[0.0, 900], [0.01, 0], [50, 1], [50, -2]])
    torch.manual_seed(0)
    small = quantised(network, {"a": 1, "b": 1, "c": 4, "d": 1}, size=2, shared=1)
    assert (small.vocabulary, small.shared) == (["a"], [["c", "d"]])
    torch.testing.assert_close(small.embeddings.weight.data, torch.tensor([[0.0, 0], [0, 900], [50, (2 * 1 - 2) / 3]]))
    assert small.encode(["a b c d"])[0].ids == [1, 0, 2, 2]


def test_without_shared_vectors_the_words_of_most_root_count_times_squared_norm_stay():
    network = tiny.settings("slot_gated", embedding_size=1).build([Utterance("a b c", "one")])
    network.embeddings.weight.data[1:] = torch.tensor([[1.0], [2], [-3]])
    assert quantised(network, {"a": 25, "b": 1, "c": 1}, size=2, shared=0).vocabulary == ["a", "c"]  # 5, 4 and 9


def test_a_size_counts_the_shared_vectors_and_the_saved_model_keeps_them(task, tmp_path):
    result = compress(task, size=16)
    assert (len(result.useful), len(result.network.shared)) == (14, 2)
    checkpoint.save(result.network, task.network.settings, tmp_path)
    loaded = checkpoint.load(tmp_path)
    assert loaded.embeddings.num_embeddings == 16 + 1
    assert loaded.predict([row.text for row in VALID]) == result.network.predict([row.text for row in VALID])
    sharing = ranked_vocabulary(task.counts, result).drop_nulls("shared")
    assert set(sharing["word"]) == {word for group in loaded.shared for word in group}


def test_the_smallest_vocabulary_without_loss_has_no_filler(task):
    result = compress(task)
    assert not set(result.useful) & set(tiny.FILLER)
    guesses = result.network.predict([row.text for row in VALID])
    assert [(row.intent, row.slots) for row in guesses] == [(row.intent, row.slots) for row in VALID]
    assert any(trial["loss"] > 0 for trial in result.details["trials"])


def test_a_size_above_the_vocabulary_changes_nothing(task):
    assert compress(task, size=1000).network is task.network
