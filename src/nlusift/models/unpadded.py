"""A BERT-style encoder's forward pass over packed utterances, on the Hugging Face model's own weights.

The linear layers, which are nearly all the work, see real subwords only. Attention alone regroups them by window.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from nlusift.models.batch import Batch, longs, to_device
from nlusift.models.packed_attention import PackedAttention

_ROBERTA_KIND = ("roberta", "xlm-roberta", "camembert")


class _Layer(NamedTuple):
    query: nn.Module
    key: nn.Module
    value: nn.Module
    attention_dropout: nn.Dropout
    after_attention: Callable[[Tensor, Tensor], Tensor]
    """From the attention's context and the layer's input to the layer's output."""


def supports(encoder: Any) -> bool:
    config = encoder.config
    return (
        config.model_type in ("bert", "distilbert", *_ROBERTA_KIND)
        and not getattr(config, "is_decoder", False)
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def encode(encoder: Any, embedded: Tensor, batch: Batch, *, first_only: bool) -> tuple[Tensor, Tensor]:
    """The last layer's states of each window's first subword, [windows, size], and of all subwords, [subwords, size].

    With `first_only` the last layer computes the first subwords alone, and both results are those.
    """
    widths = longs(batch.widths)
    starts = widths.cumsum(0) - widths
    positions = torch.arange(len(embedded)) - starts.repeat_interleave(widths)
    positions += first_position(encoder)
    starts, positions = to_device(starts, embedded.device), to_device(positions, embedded.device)
    attend = PackedAttention(widths, encoder.config.num_attention_heads, embedded.device)
    states = encoder.embeddings(input_ids=None, inputs_embeds=embedded[None], position_ids=positions[None])[0]
    blocks = layers(encoder)
    for layer in blocks:
        asking = states[starts] if first_only and layer is blocks[-1] else states
        context = attend(layer.query(asking), layer.key(states), layer.value(states), layer.attention_dropout)
        states = layer.after_attention(context, asking)
    return (states if first_only else states[starts]), states


def classify(model: Any, first: Tensor) -> Tensor:
    """A Hugging Face sequence classifier's head, on the states of the first subwords."""
    if model.config.model_type == "distilbert":
        logits: Tensor = model.classifier(model.dropout(model.pre_classifier(first).relu()))
    elif model.config.model_type == "bert":
        logits = model.classifier(model.dropout(model.bert.pooler(first[:, None])))
    else:
        logits = model.classifier(first[:, None])
    return logits


def first_position(encoder: Any) -> int:
    return int(encoder.config.pad_token_id) + 1 if encoder.config.model_type in _ROBERTA_KIND else 0


def layers(encoder: Any) -> list[_Layer]:
    if encoder.config.model_type == "distilbert":
        return [_distilbert_layer(block) for block in encoder.transformer.layer]
    return [_bert_layer(block) for block in encoder.encoder.layer]


def _distilbert_layer(block: Any) -> _Layer:
    attention = block.attention

    def after_attention(context: Tensor, states: Tensor) -> Any:
        states = block.sa_layer_norm(attention.out_lin(context) + states)
        return block.output_layer_norm(block.ffn.ff_chunk(states) + states)

    return _Layer(attention.q_lin, attention.k_lin, attention.v_lin, attention.dropout, after_attention)


def _bert_layer(block: Any) -> _Layer:
    attention = block.attention.self

    def after_attention(context: Tensor, states: Tensor) -> Any:
        return block.feed_forward_chunk(block.attention.output(context, states))

    return _Layer(attention.query, attention.key, attention.value, attention.dropout, after_attention)
