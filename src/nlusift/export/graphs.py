"""Each model as a function of tensors alone, from `input_ids` of one length to its answers, for ONNX to trace."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, scaled_dot_product_attention

from nlusift.data.labels import is_out_of_scope
from nlusift.errors import UserError
from nlusift.models import unpadded
from nlusift.models.classifier import Classifier
from nlusift.models.exported import Exported
from nlusift.models.frozen import Frozen, SharedEncoder
from nlusift.models.ic_ner import IcNer, RoutedHeads
from nlusift.models.pooling import Pooling
from nlusift.models.protocol import Model
from nlusift.models.recurrent import Recurrent
from nlusift.models.sentence import Sentence
from nlusift.models.transformer import Transformer

Exportable = Sentence | Classifier | IcNer | Recurrent | Frozen

_NEVER = -1e4


def exportable(model: Model) -> Exportable:
    if isinstance(model, Exported):
        raise UserError("This model is an export already. Give the run that it was made from.")
    if not isinstance(model, Exportable):
        raise UserError(
            f"A {type(model).__name__} cannot be exported. export takes nlusift's own models, and Hugging Face "
            "encoders with one label a text and a tokenizer.json."
        )
    return model


def network_of(model: Exportable) -> Transformer | Recurrent:
    if not isinstance(model, Frozen):
        return model
    return model.encoder.encoder if isinstance(model.encoder, SharedEncoder) else model.encoder


class Graph(nn.Module):
    """Its outputs are `probabilities`, `scope_score` and `embedding`, with `tags` and `domains` where there are any."""

    def __init__(self, model: Exportable, embeddings: nn.Module | None) -> None:
        super().__init__()
        self.model, self.labels = model, model.labels
        self.network = network_of(model)
        self.embed = self.network.embeddings if embeddings is None else embeddings
        self.in_scope = torch.tensor([float(not is_out_of_scope(intent)) for intent in self.labels.intents])
        self.outputs = ["probabilities", "scope_score", "embedding"]
        self.outputs += [name for name in ("tags", "domains") if getattr(self.labels, name)]

    def forward(self, input_ids: Tensor) -> tuple[Tensor, ...]:
        model, embedded = self.model, self.embed(input_ids)
        if isinstance(model, Recurrent):
            found = _recurrent(model, embedded)
        elif isinstance(model, Classifier):
            found = _classifier(model, embedded)
        elif isinstance(model, IcNer):
            found = _ic_ner(model, embedded)
        elif isinstance(model, Frozen):
            encoder = cast(Sentence, self.network)
            vectors = _vectors(encoder, _states(encoder, embedded))
            logits = vectors @ torch.from_numpy(model.weights).T + torch.from_numpy(model.bias)
            found = {"probabilities": logits.softmax(dim=1), "embedding": vectors}
        else:
            found = _sentence(model, embedded, self.in_scope)
        if "scope_score" not in found:  # as `answers.answer` has it
            confidence, best = found["probabilities"].max(dim=1)
            found["scope_score"] = torch.where(self.in_scope[best] > 0, confidence, 1 - confidence)
        return tuple(found[name] for name in self.outputs)


class _FusedAttention(torch.autograd.Function):
    """ONNX Runtime's own operator: one product for queries, keys and values, and no transposes."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor, heads: int) -> Tensor:
        parts = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (states @ weight + bias).chunk(3, dim=2))
        return scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, states: Any, weight: Any, bias: Any, heads: int) -> Any:
        return graph.op("com.microsoft::Attention", states, weight, bias, num_heads_i=heads).setType(states.type())


def _states(network: Transformer, embedded: Tensor) -> Tensor:
    """The encoder's last states, [batch, length, size]."""
    encoder = network.hf_model.base_model
    if not network.packs:
        return encoder(inputs_embeds=embedded).last_hidden_state  # type: ignore[no-any-return]
    inputs, first = encoder.embeddings, unpadded.first_position(encoder)
    with torch.no_grad():
        positions = inputs.position_embeddings.weight[first : first + network.tokenizer.limit]
        if hasattr(inputs, "token_type_embeddings"):
            positions = positions + inputs.token_type_embeddings.weight[0]
    states: Tensor = inputs.LayerNorm(embedded + positions[: embedded.shape[1]])
    for layer in unpadded.layers(encoder):
        projections: list[Any] = [layer.query, layer.key, layer.value]
        weight, bias = torch.cat([p.weight for p in projections]).T, torch.cat([p.bias for p in projections])
        context = _FusedAttention.apply(states, weight, bias, encoder.config.num_attention_heads)
        states = layer.after_attention(context, states)
    return states


def _vectors(network: Sentence, states: Tensor) -> Tensor:
    pooling: Pooling = network.head.pooling
    skipped = network.tokenizer.frame[0] if pooling.config.prompt and not pooling.config.include_prompt else 0
    own, parts = states[:, skipped:] if skipped else states, []
    for mode in pooling.config.modes:
        if mode in ("cls", "lasttoken"):
            parts.append(states[:, 0 if mode == "cls" else -1])
        elif mode in ("max", "mean"):
            parts.append(own.amax(dim=1) if mode == "max" else own.mean(dim=1))
        else:
            ones = torch.ones_like(own[:, :, :1])
            weights = ones.cumsum(dim=1) + skipped if mode == "weightedmean" else ones
            parts.append((weights * own).sum(dim=1) / weights.sum(dim=1) ** (1 if mode == "weightedmean" else 0.5))
    pooled = torch.cat(parts, dim=1)
    for layer, dense in zip(pooling.dense, pooling.config.dense, strict=True):
        pooled = layer(pooled).tanh() if dense.activation_function.endswith("Tanh") else layer(pooled)
    return normalize(pooled)


def _sentence(network: Sentence, embedded: Tensor, in_scope: Tensor) -> dict[str, Tensor]:
    states = _states(network, embedded)
    vectors = _vectors(network, states)
    cosines = vectors @ normalize(network.head.prototypes).T
    found = {"probabilities": (network.head.scale * cosines).softmax(dim=1), "embedding": vectors}
    if len(network.examples):
        nearest = (vectors @ network.examples.T).amax(dim=1)
        scores = (nearest + (cosines + _NEVER * (1 - in_scope)).amax(dim=1)) / 2
        found["scope_score"] = scores.clamp(min=0) * (found["probabilities"] * in_scope).sum(dim=1)
    if network.labels.tags:
        context = (vectors * network.head.prototypes.shape[1] ** 0.5 / 2)[:, None].expand(-1, states.shape[1], -1)
        found["tags"] = network.head.tagger(torch.cat([states, context], dim=2))
    return found


def _classifier(network: Classifier, embedded: Tensor) -> dict[str, Tensor]:
    if network.packs:
        features = _states(network, embedded)[:, 0]
        logits = unpadded.classify(network.hf_model, features)
    else:
        output = network.hf_model(inputs_embeds=embedded, output_hidden_states=True)
        logits, features = output.logits, output.hidden_states[-1].mean(dim=1)
    return {"probabilities": logits.softmax(dim=1), "embedding": normalize(features)}


def _ic_ner(network: IcNer, embedded: Tensor) -> dict[str, Tensor]:
    """Every domain's heads answer, and the likeliest domain's are taken."""
    states, heads = _states(network, embedded), dict[str, Any](network.heads.items())
    first = states[:, 0]
    found = {"embedding": normalize(first)}
    confidence, routes = torch.ones_like(first[:, :1]), torch.zeros_like(first[:, :1], dtype=torch.long)
    if network.labels.domains:
        found["domains"] = heads["domains"](first).softmax(dim=1)
        confidence, routes = found["domains"].max(dim=1, keepdim=True)
    found["probabilities"] = confidence * _routed(heads["intents"], first, routes).softmax(dim=1)
    if network.labels.tags:
        found["tags"] = _routed(heads["tags"], states, routes[:, :, None])
    return found


def _routed(routed: RoutedHeads, states: Tensor, routes: Tensor) -> Tensor:
    logits = torch.tensor(_NEVER)
    for domain, (head, own) in enumerate(zip(routed.heads, routed.own, strict=True)):
        spread = head(states).index_select(-1, (own.long().cumsum(0) - 1).clamp(min=0))
        logits = torch.where((routes == domain) & own, spread, logits)
    return logits


def _recurrent(network: Recurrent, embedded: Tensor) -> dict[str, Tensor]:
    states, (hidden, cell) = network.lstm(embedded)
    summary = torch.cat([cell[0], cell[1], hidden[0], hidden[1]], dim=1)[:, None]
    intents, tags = network.heads(states, summary, states if network.labels.tags else None)
    found = {"probabilities": intents.softmax(dim=1), "embedding": normalize(states.mean(dim=1))}
    return found if tags is None else found | {"tags": tags}
