"""A BERT-style encoder's forward pass over packed utterances, on the stock model's own weights.

The linear layers, which are nearly all the work, see real pieces only. Attention alone regroups them by window.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nlusift.models.batch import Batch

_ROBERTA_KIND = ("roberta", "xlm-roberta", "camembert")


class _Layer(NamedTuple):
    query: nn.Module
    key: nn.Module
    value: nn.Module
    attention_dropout: float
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
    """The last layer's states of each window's first piece, [windows, size], and of all pieces, [pieces, size].

    With `first_only` the last layer computes the first pieces alone, and both results are those.
    """
    widths = torch.tensor(batch.widths, device=embedded.device)
    starts = widths.cumsum(0) - widths
    columns = torch.arange(max(batch.widths), device=embedded.device)
    real = columns < widths[:, None]  # [windows, widest]
    places = real.flatten().nonzero().squeeze(1)  # [pieces]: each piece's cell in that grid
    ragged = len(places) < real.numel()
    heads = encoder.config.num_attention_heads

    def split_heads(states: Tensor) -> Tensor:  # [pieces, size] -> [windows, heads, widest, size / heads]
        grid = states.new_zeros(real.numel(), states.shape[1]).index_copy(0, places, states) if ragged else states
        return grid.view(*real.shape, heads, -1).transpose(1, 2)

    first_position = encoder.config.pad_token_id + 1 if encoder.config.model_type in _ROBERTA_KIND else 0
    positions = places % len(columns) + first_position
    states = encoder.embeddings(input_ids=None, inputs_embeds=embedded[None], position_ids=positions[None])[0]
    layers = _layers(encoder)
    for layer in layers:
        narrow = first_only and layer is layers[-1]
        asking = states[starts] if narrow else states
        context = functional.scaled_dot_product_attention(
            layer.query(asking).view(len(starts), heads, 1, -1) if narrow else split_heads(layer.query(asking)),
            split_heads(layer.key(states)),
            split_heads(layer.value(states)),
            attn_mask=real[:, None, None, :] if ragged else None,
            dropout_p=layer.attention_dropout if encoder.training else 0.0,
        )
        context = context.transpose(1, 2).reshape(-1, states.shape[1])
        states = layer.after_attention(context.index_select(0, places) if ragged and not narrow else context, asking)
    return (states if first_only else states[starts]), states


def classify(model: Any, first: Tensor) -> Tensor:
    """A stock sequence classifier's head, on the states of the first pieces."""
    if model.config.model_type == "distilbert":
        logits: Tensor = model.classifier(model.dropout(model.pre_classifier(first).relu()))
    elif model.config.model_type == "bert":
        logits = model.classifier(model.dropout(model.bert.pooler(first[:, None])))
    else:
        logits = model.classifier(first[:, None])
    return logits


def _layers(encoder: Any) -> list[_Layer]:
    if encoder.config.model_type == "distilbert":
        return [_distilbert_layer(block) for block in encoder.transformer.layer]
    return [_bert_layer(block) for block in encoder.encoder.layer]


def _distilbert_layer(block: Any) -> _Layer:
    attention = block.attention

    def after_attention(context: Tensor, states: Tensor) -> Any:
        states = block.sa_layer_norm(attention.out_lin(context) + states)
        return block.output_layer_norm(block.ffn.ff_chunk(states) + states)

    return _Layer(attention.q_lin, attention.k_lin, attention.v_lin, attention.dropout.p, after_attention)


def _bert_layer(block: Any) -> _Layer:
    attention = block.attention.self

    def after_attention(context: Tensor, states: Tensor) -> Any:
        return block.feed_forward_chunk(block.attention.output(context, states))

    return _Layer(attention.query, attention.key, attention.value, attention.dropout.p, after_attention)
