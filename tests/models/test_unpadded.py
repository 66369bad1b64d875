import pytest
import tiny
import torch

from nlusift.models.batch import Batch
from nlusift.models.dropout import Dropout

TEXTS = ["play jazz", "uma umb forecast new delhi umc", "wake", "pause hard rock umd"]


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "xlm-roberta", "camembert"])
def test_the_unpadded_path_gives_the_stock_models_logits_and_gradients(tmp_path, kind):
    network = tiny.settings("classifier", tmp_path, kind=kind).build(tiny.rows(40)).double().eval()
    assert not network.needs_one_width
    batch = Batch.pack(network.encode(TEXTS), tagged=False)
    padded = network.tokenizer.hf_tokenizer(TEXTS, padding=True, return_tensors="pt")
    assert len(batch.ids) == padded["attention_mask"].sum() < padded["input_ids"].numel()

    def with_gradients(logits):
        loss = torch.nn.functional.cross_entropy(logits, torch.arange(4))
        return logits, torch.autograd.grad(loss, list(network.parameters()))

    ours = with_gradients(network(network.embeddings(batch.ids), batch).intents)
    hf_model = with_gradients(network.hf_model(padded["input_ids"], attention_mask=padded["attention_mask"]).logits)
    torch.testing.assert_close(ours, hf_model)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_every_subwords_state_is_the_stock_encoders(tmp_path, kind):
    from nlusift.models import unpadded

    network = tiny.settings("ic_ner", tmp_path, kind=kind).build(tiny.rows(40)).eval()
    batch = Batch.pack(network.encode(TEXTS), tagged=True)
    padded = network.tokenizer.hf_tokenizer(TEXTS, padding=True, return_tensors="pt")
    hf_model = network.hf_model(padded["input_ids"], attention_mask=padded["attention_mask"]).last_hidden_state
    first, states = unpadded.encode(network.hf_model, network.embeddings(batch.ids), batch, first_only=False)
    torch.testing.assert_close((first, states), (hf_model[:, 0], hf_model[padded["attention_mask"].bool()]))


def test_another_architecture_gives_its_stock_probabilities(tmp_path):
    network = tiny.settings("classifier", tmp_path, kind="mpnet").build(tiny.rows(40)).eval()
    padded = network.tokenizer.hf_tokenizer(TEXTS, padding=True, return_tensors="pt")
    hf_model = network.hf_model(padded["input_ids"], attention_mask=padded["attention_mask"]).logits.softmax(dim=1)
    torch.testing.assert_close(torch.from_numpy(network.class_probabilities(TEXTS)), hf_model)


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_a_training_batch_of_several_grids_gives_the_stock_logits(tmp_path, kind):
    network = tiny.settings("classifier", tmp_path, kind=kind).build(tiny.rows(40)).train()
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    texts = [row.text for row in tiny.rows(150)]
    batch = Batch.pack(network.encode(texts), tagged=False)
    assert len(batch.ids) > 1000
    padded = network.tokenizer.hf_tokenizer(texts, padding=True, return_tensors="pt")
    hf_model = network.hf_model(padded["input_ids"], attention_mask=padded["attention_mask"]).logits
    torch.testing.assert_close(network(network.embeddings(batch.ids), batch).intents, hf_model)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.2)(torch.ones(100_000))
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
