"""Other people's classifiers answer as they do in `pipeline`, and are explained or clearly refused."""

import numpy as np
import pytest
import tiny
import torch
import transformers

from nlusift.attribution.integrated_gradients import attribute
from nlusift.attribution.settings import AttributionSettings
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models import checkpoint

TEXTS = ["play jazz", "wake noon", "uma forecast new delhi"]
TOKENS = {"pad_token_id": 1, "eos_token_id": 2, "bos_token_id": 0}
LAYERS = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
BERT = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
KINDS = {
    "bart": ("bart", {"d_model": 16, "decoder_start_token_id": 2, **LAYERS, **TOKENS}),
    "t5": ("t5", {"d_model": 16, "d_ff": 16, "d_kv": 4, "num_layers": 1, "decoder_start_token_id": 1, **TOKENS}),
    "gpt2": ("gpt2", {"n_embd": 16, "n_layer": 1, "n_head": 2}),
    "gpt2-padded": ("gpt2", {"n_embd": 16, "n_layer": 1, "n_head": 2, "pad_token_id": 2}),
    "xlnet": ("xlnet", {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 16, "d_head": 8}),
    "multi-label": ("bert", {**BERT, "problem_type": "multi_label_classification"}),
    "one-label": ("bert", {**BERT, "num_labels": 1}),
}


def classifier(folder, kind, **config):
    tiny.encoder(folder)
    config = transformers.AutoConfig.for_model(kind, **{"vocab_size": 40, "num_labels": 3, **config})
    config.initializer_range = 0.5
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    model.save_pretrained(folder)
    return model


def check(folder, reference):
    expected, model = reference(TEXTS), checkpoint.load(folder, tiny.QUIET)
    answers = model.predict(TEXTS)
    assert [row.intent for row in answers] == [row["label"] for row in expected]
    np.testing.assert_allclose([row.extra["confidence"] for row in answers], [r["score"] for r in expected], atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(model.embed(TEXTS), axis=1), 1, atol=1e-5)
    try:
        (explained,) = attribute(model, [Utterance(TEXTS[0], "LABEL_0")], AttributionSettings(rows="all"))
    except UserError as error:
        assert "cannot be explained" in str(error)
    else:
        assert explained.completeness_error < 0.05


@pytest.mark.parametrize("name", KINDS)
def test_any_architecture_answers_as_in_pipeline(tmp_path, name):
    classifier(tmp_path, KINDS[name][0], **KINDS[name][1])
    check(tmp_path, transformers.pipeline("text-classification", str(tmp_path), device="cpu"))


def test_a_tokenizer_without_offsets_will_do(tmp_path):
    classifier(tmp_path, "bert", **BERT)
    for path in tmp_path.glob("tokenizer*"):
        path.unlink()
    (tmp_path / "vocab.txt").write_text("\n".join([*tiny.SUBWORDS, "[MASK]"]))
    transformers.BertJapaneseTokenizer(str(tmp_path / "vocab.txt")).save_pretrained(tmp_path)
    check(tmp_path, transformers.pipeline("text-classification", str(tmp_path), device="cpu"))


def test_a_lora_adapter_is_merged_into_its_base(tmp_path):
    import peft

    base = tiny.encoder(tmp_path / "base")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=3)
    model = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).eval()
    model.save_pretrained(tmp_path / "adapter")
    check(tmp_path / "adapter", transformers.pipeline("text-classification", model, tokenizer=base, device="cpu"))


def test_a_caller_in_inference_mode_still_gets_attributions(tmp_path):
    classifier(tmp_path, "bert", **BERT)
    with torch.inference_mode():
        model = checkpoint.load(tmp_path, tiny.QUIET)
        (explained,) = attribute(model, [Utterance(TEXTS[0], "LABEL_0")], AttributionSettings(rows="all"))
    assert any(word.toward_true for word in explained.words)
