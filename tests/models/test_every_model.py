"""What every model must do."""

from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch

from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError
from nlusift.models import checkpoint, products
from nlusift.models.batch import Batch
from nlusift.training.fit import fit

TRAIN, VALID = tiny.rows(160), tiny.rows(40, seed=1)
TEXTS = [row.text for row in VALID]


@pytest.fixture(scope="module", params=tiny.MODELS)
def trained(request, tmp_path_factory):
    name, changes = tiny.MODELS[request.param]
    settings = tiny.settings(name, tmp_path_factory.mktemp("encoder"), max_length=16, **changes)
    network, _ = fit(lambda: settings.build(TRAIN), TRAIN, VALID, settings, seed=0, runtime=tiny.QUIET)
    return settings, network


def test_it_learns_the_labels_that_it_offers(trained):
    _, network = trained
    expected = [
        replace(row, slots=row.slots * bool(network.labels.tags), domain=row.domain if network.labels.domains else None)
        for row in VALID
    ]
    assert [replace(row, extra={}) for row in network.predict(TEXTS)] == expected


def test_it_predicts_the_same_after_saving_and_loading(trained, tmp_path):
    settings, network = trained
    checkpoint.save(network, settings, tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert checkpoint.load(tmp_path, tiny.QUIET).predict(TEXTS) == network.predict(TEXTS)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of torch lacks oneDNN")
def test_both_libraries_of_matrix_products_give_the_same_answers(trained, monkeypatch):
    network, found = trained[1], []
    monkeypatch.setattr(products, "_LEAST_ROWS", 1)
    for slow in (False, True):
        monkeypatch.setattr(products, "mkl_is_slow", lambda slow=slow: slow)
        with torch.profiler.profile() as profile:
            found.append((network.class_probabilities(TEXTS), [row.slots for row in network.predict(TEXTS)]))
        assert any("_linear_pointwise" in event.name for event in profile.events()) == slow
    np.testing.assert_allclose(found[0][0], found[1][0], atol=1e-5)
    assert found[0][1] == found[1][1]


def test_a_truncated_model_is_refused(trained, tmp_path):
    checkpoint.save(trained[1], trained[0], tmp_path)
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(UserError, match=str(tmp_path)):
        checkpoint.load(tmp_path, tiny.QUIET)


def test_predictions_do_not_depend_on_batch_mates(trained):
    _, network = trained
    alone = np.concatenate([network.class_probabilities([text]) for text in TEXTS])
    np.testing.assert_allclose(network.class_probabilities(TEXTS), alone, atol=1e-5)
    assert [row.slots for row in network.predict(TEXTS)] == [network.predict([text])[0].slots for text in TEXTS]


def test_the_class_logits_have_gradients_for_every_subword(trained):
    _, network = trained
    batch = Batch.pack(network.encode(["uma play jazz"]), tagged=False)
    embedded = network.embeddings(batch.ids).detach().requires_grad_()
    network.class_logits(embedded, batch)[0, 0].backward()
    assert torch.all(embedded.grad.abs().sum(dim=1) > 0)


@pytest.mark.parametrize("text", ["", "   ", "?", "東京の天気", "\u200b", "😀 play"])
def test_any_text_gets_an_answer(trained, text):
    (answer,) = trained[1].predict([text])
    assert answer.text == text
    assert answer.intent in tiny.KEYWORDS
    assert all(0 <= slot.start < slot.end <= len(text) for slot in answer.slots)


def test_text_past_the_models_length_is_still_read(trained):
    _, network = trained
    lead = "uma " * 40
    jazz, oslo = network.class_probabilities([lead + "play jazz", lead + "forecast oslo"])
    assert np.abs(jazz - oslo).max() > 1e-4
    (encoded,) = network.encode([lead + "play jazz"])
    assert encoded.width <= 16
    assert [encoded.offsets[anchor][0] for anchor in encoded.anchors] == [start for start, _ in encoded.spans]


def test_ic_ner_attributes_the_domain_and_treats_a_corpus_without_domains_as_one(tmp_path):
    settings = tiny.settings("ic_ner", tmp_path)
    routed, flat = settings.build(TRAIN), settings.build([replace(row, domain=None) for row in TRAIN])
    assert (routed.target, routed.classes) == ("domain", ["clock", "music", "weather"])
    assert (flat.target, flat.classes) == ("intent", sorted(tiny.KEYWORDS))
    assert all(tiny.KEYWORDS[row.intent] == row.domain for row in routed.predict(TEXTS))
    assert {row.domain for row in flat.predict(TEXTS)} == {None}


def test_a_slot_before_a_possessive_is_learnt_to_the_character():
    rows = [
        Utterance(f"{verb} {name}'s office", verb, slots=(Slot("name", 5, 5 + len(name)),))
        for verb in ("call", "text")
        for name in ("Ann", "Bo")
    ]
    settings = tiny.settings("slot_gated", batch_size=4)
    network, _ = fit(lambda: settings.build(rows), rows, rows, settings, seed=0, runtime=tiny.QUIET)
    assert network.predict(["call Ann's office"])[0].slots == (Slot("name", 5, 8),)


def test_a_long_text_is_read_a_few_windows_at_a_time_with_the_same_answer(trained, monkeypatch):
    _, network = trained
    text, sizes, forward = "uma play jazz " * 60, [], network.forward
    (whole,) = network.predict([text])
    monkeypatch.setattr(network, "batch_subwords", 40)
    monkeypatch.setattr(
        network, "forward", lambda embedded, batch: sizes.append(len(embedded)) or forward(embedded, batch)
    )
    (in_parts,) = network.predict([text])
    assert max(sizes) <= 40
    assert (in_parts.intent, in_parts.slots) == (whole.intent, whole.slots)
    assert in_parts.extra == pytest.approx(whole.extra, abs=1e-4)


def test_batches_shrink_when_memory_runs_out(trained, monkeypatch):
    _, network = trained
    expected, forward = network.class_probabilities(TEXTS), network.forward

    def within_memory(embedded, batch):
        if network.batch_subwords > 100:
            raise torch.OutOfMemoryError
        return forward(embedded, batch)

    monkeypatch.setattr(network, "batch_subwords", 2048)
    monkeypatch.setattr(network, "forward", within_memory)
    np.testing.assert_allclose(network.class_probabilities(TEXTS), expected, atol=1e-5)
    assert network.batch_subwords == 64
