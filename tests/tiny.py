"""Small networks and rows for the tests, made on the spot."""

import random

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from nlusift.data.utterance import Slot, Utterance
from nlusift.models.settings import (
    AttBiRnnSettings,
    ClassifierSettings,
    IcNerSettings,
    RuntimeSettings,
    SentenceSettings,
    SlotGatedSettings,
)

QUIET = RuntimeSettings(device="cpu", threads=1, progress=False)
MODELS = {
    "classifier": ("classifier", {}),
    "classifier-mpnet": ("classifier", {"kind": "mpnet"}),
    "ic_ner": ("ic_ner", {"kind": "distilbert"}),
    "sentence": ("sentence", {}),
    "sentence-mpnet": ("sentence", {"kind": "mpnet"}),
    "att_birnn": ("att_birnn", {}),
    "att_birnn-int": ("att_birnn", {"joint": False}),
    "slot_gated": ("slot_gated", {}),
    "slot_gated-int": ("slot_gated", {"joint": False}),
    "slot_gated-intent_attention": ("slot_gated", {"attention": "intent"}),
}

KEYWORDS = {"play": "music", "pause": "music", "forecast": "weather", "wake": "clock"}
VALUES = {
    "music": ("genre", ["jazz", "hard rock"]),
    "weather": ("city", ["oslo", "new delhi"]),
    "clock": ("at", ["noon"]),
}
FILLER = [f"um{letter}" for letter in "abcdefghijkl"]
SUBWORDS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "um", "play", "pause", "fore", "##cast", "wake", "jazz", "hard", "rock"]
SUBWORDS += ["oslo", "new", "del", "##hi", "noon", *(f"##{letter}" for letter in "abcdefghijkl")]


def rows(count, seed=0):
    """Utterances whose intent is their keyword, with one slot, among filler that means nothing."""
    draw = random.Random(seed)
    made = []
    for _ in range(count):
        keyword = draw.choice(list(KEYWORDS))
        slot_type, values = VALUES[KEYWORDS[keyword]]
        lead = " ".join([*draw.choices(FILLER, k=draw.randint(0, 2)), keyword, ""])
        value = draw.choice(values)
        text = " ".join([lead + value, *draw.choices(FILLER, k=draw.randint(0, 1))])
        made.append(Utterance(text, keyword, KEYWORDS[keyword], (Slot(slot_type, len(lead), len(lead + value)),)))
    return made


def encoder(folder, kind="bert", width=32):
    """Save an untrained two-layer encoder of this architecture, with a word-piece tokenizer."""
    backend = Tokenizer(models.WordPiece({subword: i for i, subword in enumerate(SUBWORDS)}, unk_token="[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk")}
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(folder)
    sizes = {"hidden_size": width, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 40}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 64
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(SUBWORDS), pad_token_id=1, initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def settings(name, folder=None, **changes):
    """A model of `MODELS`, small enough to learn `rows` in a second."""
    schedule = {"name": name, "steps": 80, "batch_size": 16, "lr": 1e-2}
    if name in ("att_birnn", "slot_gated"):
        kind = AttBiRnnSettings if name == "att_birnn" else SlotGatedSettings
        return kind(
            **{
                **schedule,
                "embedding_size": 16,
                "hidden_size": 16,
                "dropout": 0.1,
                "lr": 3e-2,
                "slot_weight": 4,
                **changes,
            }
        )
    architecture = changes.pop("kind", "bert")
    own = {
        "ic_ner": {"head_size": 32, "head_lr": 1e-2},
        "sentence": {"head_lr": 1e-2, "typos": 0.2, "adversarial": 0.05},
    }.get(name, {})
    kind = {"ic_ner": IcNerSettings, "sentence": SentenceSettings}.get(name, ClassifierSettings)
    return kind(**{**schedule, "lr": 3e-3, "encoder": encoder(folder, architecture), **own, **changes})
