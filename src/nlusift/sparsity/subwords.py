"""A transformer with a smaller subword vocabulary."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import torch
from transformers import PreTrainedTokenizerFast

from nlusift.models.tokenizer import SubwordTokenizer
from nlusift.models.transformer import Transformer
from nlusift.sparsity.token_trimming import SubwordVocabulary

T = TypeVar("T", bound=Transformer)

_COMMON = 12_000


def vocabulary_of(network: Transformer) -> SubwordVocabulary:
    return SubwordVocabulary(network.tokenizer.hf_tokenizer.backend_tokenizer)


def token_counts(network: Transformer, texts: Sequence[str]) -> Counter[int]:
    return Counter(token for row in network.encode(texts) for token in row.ids)


def by_frequency(vocabulary: SubwordVocabulary, counts: Counter[int]) -> list[int]:
    """The used tokens, most frequent first, and then those that were frequent in pretraining."""
    return [*(token for token, _ in counts.most_common()), *vocabulary.common_first(counts)]


def common_words(network: Transformer, texts: Sequence[str]) -> list[str]:
    """Words that were frequent in pretraining, in the texts' alphabet."""
    tokens = vocabulary_of(network).common_first(token_counts(network, texts))[:_COMMON]
    decoded = network.tokenizer.hf_tokenizer.backend_tokenizer.decode_batch([[token] for token in tokens])
    return [word.strip() for word in decoded if word.strip().isalpha() and len(word.strip()) > 1]


def with_tokens(network: T, ranked: Iterable[int], size: int) -> T:
    """A copy with `size` tokens: the special ones and single characters, which always stay, then the first ranked."""
    vocabulary, old = vocabulary_of(network), network.tokenizer
    # The prompt stands before every text, and some architectures count positions from the padding token's number.
    prompt = network.encode([""])[0].ids
    kept = sorted({*vocabulary.first(ranked, size), *prompt, *range(min(4, len(vocabulary.ids)))})
    hf_tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=vocabulary.trimmed(kept),
        model_max_length=old.hf_tokenizer.model_max_length,
        **old.hf_tokenizer.special_tokens_map,
    )
    whole = network.embeddings
    embeddings = copy.copy(whole)
    embeddings._parameters = {"weight": torch.nn.Parameter(whole.weight.detach()[kept], whole.weight.requires_grad)}
    embeddings.num_embeddings = len(kept)
    embeddings.padding_idx = kept.index(whole.padding_idx) if whole.padding_idx in kept else None
    tokenizer = SubwordTokenizer(hf_tokenizer, old.limit, old.prompt)
    trimmed = copy.deepcopy(network, {id(whole): embeddings, id(old): tokenizer})
    config = trimmed.hf_model.config
    config.vocab_size = len(kept)
    for name in ("pad_token_id", "bos_token_id", "eos_token_id"):
        if (token := getattr(config, name, None)) in kept:
            setattr(config, name, kept.index(token))
    return trimmed
