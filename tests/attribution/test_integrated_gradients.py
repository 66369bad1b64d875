from dataclasses import replace

import pytest
import tiny
import torch
from captum.attr import LayerIntegratedGradients

from nlusift.attribution.integrated_gradients import attribute
from nlusift.attribution.settings import AttributionSettings
from nlusift.data.utterance import Utterance
from nlusift.models.batch import Batch
from nlusift.training.fit import fit

TRAIN = tiny.rows(160)
# Labelled wrongly on purpose, so that a model that has learnt the keywords errs on them.
ERRORS = [Utterance("uma forecast new delhi", "play", "music"), Utterance("play jazz", "wake", "clock")]
RIGHT = Utterance("pause jazz", "pause", "music")


def trained(name, folder, max_length=8):
    settings = tiny.settings(name, folder, max_length=max_length, lr=5e-3)
    return fit(lambda: settings.build(TRAIN), TRAIN, TRAIN[:20], settings, seed=0, runtime=tiny.QUIET)[0]


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return trained("classifier", tmp_path_factory.mktemp("encoder"), max_length=16)


def test_attributions_equal_stock_captums_on_the_stock_model(classifier):
    ids = classifier.tokenizer.hf_tokenizer(ERRORS[0].text, return_tensors="pt")["input_ids"]
    baseline = ids.clone()
    baseline[0, 1:-1] = classifier.tokenizer.hf_tokenizer.pad_token_id
    hf_model = LayerIntegratedGradients(
        lambda x: classifier.hf_model(x).logits, classifier.hf_model.get_input_embeddings()
    )

    def by_word(intent):
        target = classifier.classes.index(intent)
        subwords = hf_model.attribute(ids, baseline, target=target, n_steps=24).sum(dim=2)[0]
        # [CLS] um ##a fore ##cast new del ##hi [SEP]
        return [subwords[word].mean().item() for word in ([1, 2], [3, 4], [5], [6, 7])]

    ours = attribute(classifier, ERRORS, AttributionSettings(steps=24, max_steps=24))[0]
    assert [ours.text[word.start : word.end] for word in ours.words] == ["uma", "forecast", "new", "delhi"]
    assert [word.toward_true for word in ours.words] == pytest.approx(by_word("play"), abs=1e-4)
    assert [word.toward_predicted for word in ours.words] == pytest.approx(by_word("forecast"), abs=1e-4)


@pytest.mark.parametrize("name", ["classifier", "ic_ner", "att_birnn", "slot_gated"])
def test_summed_attributions_are_the_logits_change_even_past_one_window(name, tmp_path):
    network = trained(name, tmp_path)
    rows = [*ERRORS, replace(ERRORS[0], text="uma umb " * 4 + "forecast oslo")]
    results = attribute(network, rows, AttributionSettings(pieces="sum", rows="all"))
    assert len(results) == 3
    for result in results:
        (encoded,) = network.encode([result.text])
        batch = Batch.pack([encoded], tagged=False)
        embedded = network.embeddings(batch.ids).detach()
        blank = torch.stack(
            [network.padding() if a < b else e for e, (a, b) in zip(embedded, encoded.offsets, strict=True)]
        )
        change = (network.class_logits(embedded, batch) - network.class_logits(blank, batch))[0]
        expected = change[network.classes.index(result.true_class)].item()
        assert sum(word.toward_true for word in result.words) == pytest.approx(expected, rel=0.01, abs=0.01)
        assert result.completeness_error <= 0.01


def test_more_steps_are_taken_where_the_error_is_too_large(classifier):
    (few,) = attribute(classifier, ERRORS[:1], AttributionSettings(steps=4, max_steps=4))
    (more,) = attribute(classifier, ERRORS[:1], AttributionSettings(steps=4))
    assert few.steps == 4 < more.steps
    assert more.completeness_error <= 0.01 < few.completeness_error


def test_only_errors_are_attributed_unless_all_rows_are_asked_for(classifier):
    rows = [RIGHT, Utterance("play jazz", "never_trained"), *ERRORS]
    assert [row.row for row in attribute(classifier, rows, AttributionSettings())] == [2, 3]
    assert [row.row for row in attribute(classifier, rows, AttributionSettings(rows="all"))] == [0, 2, 3]
    assert attribute(classifier, [RIGHT], AttributionSettings()) == []
