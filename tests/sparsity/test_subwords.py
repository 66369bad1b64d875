import pytest
import tiny
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from nlusift import api
from nlusift.data.formats import write_utterances
from nlusift.data.utterance import Utterance
from nlusift.models import checkpoint
from nlusift.sparsity import distil
from nlusift.sparsity.token_trimming import SubwordVocabulary

TEXTS = ["play some jazz in the kitchen", "what is the weather in oslo", "wake me at seven, please"]
KINDS = {
    "WordPiece": lambda: (models.WordPiece(), trainers.WordPieceTrainer(special_tokens=["[UNK]"])),
    "BPE": lambda: (models.BPE(unk_token="[UNK]"), trainers.BpeTrainer(special_tokens=["[UNK]"])),
    "Unigram": lambda: (models.Unigram(), trainers.UnigramTrainer(special_tokens=["[UNK]"], unk_token="[UNK]")),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_dropped_tokens_word_splits_into_kept_ones(kind):
    model, trainer = KINDS[kind]()
    whole = Tokenizer(model)
    whole.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    whole.train_from_iterator([*TEXTS, "kitchens kitchenette weathers weathered"] * 5, trainer)
    vocabulary = SubwordVocabulary(whole)
    wanted = whole.encode("kitchen").ids
    trimmed = vocabulary.trimmed(vocabulary.first(wanted, len(vocabulary.required) + 20))
    assert trimmed.encode("kitchen").tokens == whole.encode("kitchen").tokens
    assert len(trimmed.encode("weather").ids) > len(whole.encode("weather").ids)
    for text in TEXTS:
        assert "".join(trimmed.encode(text).tokens).replace("##", "") == text.replace(" ", "")


def run(workspace, model, *words):
    for part, seed in [("train", 0), ("valid", 1), ("test", 2)]:
        write_utterances(tiny.rows(20 if seed else 100, seed), workspace / f"{part}.jsonl")
    files = [f"dataset.{part}={part}.jsonl" for part in ("train", "valid", "test")]
    small = [f"model.encoder={tiny.encoder(workspace / 'encoder')}", "model.epochs=3", "model.lr=3e-3"]
    return api.run("dataset=files", *files, f"model={model}", *small, "runtime.threads=1", "tracking=none", *words)


@pytest.mark.parametrize(
    ("model", "method"),
    [
        ("distilbert", ["sparsity=frequency"]),
        ("ic_ner", ["sparsity=compress"]),
        ("sentence", ["sparsity=compress", "sparsity.ranking=group_lasso"]),
    ],
)
def test_a_pruned_transformer_has_the_size_asked_for(workspace, model, method):
    result = run(workspace, model, *method, "sparsity.size=24")
    network = checkpoint.load(result.folder, tiny.QUIET)
    assert len(network.embeddings.weight) == len(network.tokenizer.hf_tokenizer) == 24
    assert result.record.useful_vocab == 24 / len(tiny.SUBWORDS)


def test_the_search_finds_a_smaller_vocabulary_within_the_loss(workspace):
    record = run(workspace, "distilbert", "sparsity=compress", "sparsity.max_loss=0.4").record
    trials = record.details["sparsity"]["trials"]
    assert record.details["sparsity"]["useful_tokens"] == min(t["size"] for t in trials if t["loss"] <= 0.4)


def test_robust_training_and_an_export_are_arms_like_any_other(workspace):
    texts = [row.text for row in tiny.rows(20, seed=2)]
    plain = checkpoint.load(run(workspace, "sentence").folder, tiny.QUIET).embed(texts)
    for words in (["sparsity=robust"], ["sparsity=export", "sparsity.layers=2"]):
        result = run(workspace, "sentence", *words, "sparsity.steps=5")
        assert 0.9 < (plain * checkpoint.load(result.folder, tiny.QUIET).embed(texts)).sum(axis=1).mean() < 1 - 1e-6
    assert (result.folder / "model/model.onnx").exists() and result.record.details["sparsity"]["relative_size"] > 0


def test_robust_training_learns_from_the_pool_but_not_from_its_copies_of_test_or_validation_rows(
    workspace, monkeypatch
):
    held = [tiny.rows(20, seed)[0].text.upper() for seed in (1, 2)]
    write_utterances([Utterance(text) for text in ("a logged request", *held)], workspace / "pool.jsonl")
    taught = []

    def lessons_of(teacher, texts, *rest, make=distil.lessons_of):
        taught.extend(texts)
        return make(teacher, texts, *rest)

    monkeypatch.setattr(distil, "lessons_of", lessons_of)
    run(workspace, "sentence", "dataset.pool=pool.jsonl", "sparsity=robust", "sparsity.steps=2")
    assert "a logged request" in taught and not set(held) & set(taught)
