"""Writing a model's folder: the ONNX graph, its tokenizer and its labels."""

import contextlib
import copy
import json
import logging
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from nlusift import plugins
from nlusift.data.words import TOKEN_PATTERN
from nlusift.errors import UserError
from nlusift.export.embeddings import QuantisedEmbedding
from nlusift.export.graphs import Exportable, Graph, network_of
from nlusift.models.card import Card, checksums
from nlusift.models.exported import GRAPH_FILE, LABELS_FILE, TOKENIZER_FILE, ExportedSettings
from nlusift.models.labels import Labels
from nlusift.models.recurrent import Recurrent
from nlusift.models.spelling import UNKNOWN
from nlusift.models.tokenizer import SubwordTokenizer

_OPSET = 17
_WHOLE_NUMBER = r"(?<!\w)(?<!\w[-.:'])\d+(?!\w|[-.:]\w|'(?!s\b)\w)"


def write_model(model: Exportable, folder: Path, threshold: float, embeddings: QuantisedEmbedding | None) -> None:
    """With quantised `embeddings`, the other weights are written in 8 bits; without, all are in 32."""
    folder.mkdir(parents=True, exist_ok=True)
    if network_of(model).device.type != "cpu":
        model = copy.deepcopy(model)
        network_of(model).cpu()
    graph = Graph(model, embeddings).eval()
    network = graph.network
    if isinstance(network, Recurrent):
        tokenizer, limit, frame, unknown_id = _word_tokenizer(network), network.settings.max_length, (0, 0), None
    else:
        own = network.tokenizer
        tokenizer, limit, frame, unknown_id = (
            _subword_tokenizer(own),
            own.limit,
            own.frame,
            own.hf_tokenizer.unk_token_id,
        )
    tokenizer.enable_truncation(limit)
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    _write_graph(graph, folder / GRAPH_FILE, quantised=embeddings is not None)
    settings = ExportedSettings(max_length=limit, frame=frame, threshold=threshold, unknown_id=unknown_id)
    write_labels(model.labels, settings, folder)


def write_labels(labels: Labels, settings: ExportedSettings, folder: Path) -> None:
    """`labels.json` for any program, and the card for nlusift."""
    tags = [tag.replace("\t", "/") for tag in labels.tags]
    plain = {"intents": labels.intents, "tags": tags, "domains": list(labels.domains), "threshold": settings.threshold}
    (folder / LABELS_FILE).write_text(json.dumps(plain, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    kind = plugins.class_name(ExportedSettings)
    Card(kind=kind, settings=settings.model_dump(), labels=labels, checksums=checksums(folder)).write(folder)


def _write_graph(graph: Graph, path: Path, *, quantised: bool) -> None:
    axes = {name: {0: "batch"} for name in graph.outputs}
    axes |= {name: {0: "batch", 1: "length"} for name in ("input_ids", "tags") if name in (*axes, "input_ids")}
    example = torch.tensor([graph.network.encode(["a b c d e"])[0].ids] * 2)
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad(), _quietly():
        traced = Path(scratch, GRAPH_FILE)
        names: dict[str, Any] = {"input_names": ["input_ids"], "output_names": graph.outputs, "dynamic_axes": axes}
        try:
            torch.onnx.export(graph, (example,), str(traced), dynamo=False, opset_version=_OPSET, **names)
        except (RuntimeError, TypeError, IndexError) as error:
            raise UserError(f"This architecture cannot be written as ONNX: {str(error).splitlines()[0]}") from None
        whole = onnx.load(traced)
        if not quantised:
            onnx.save(whole, path)
            return
        _constants_as_weights(whole.graph)
        vectors = {weight.name for weight in whole.graph.initializer if len(weight.dims) == 1}
        # Seven bits of range, since a CPU without VNNI saturates on eight.
        quantize_dynamic(
            whole,
            path,
            op_types_to_quantize=["MatMul", "Attention"],
            nodes_to_exclude=[n.name for n in whole.graph.node if n.op_type == "MatMul" and n.input[1] in vectors],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )


def _constants_as_weights(graph: onnx.GraphProto) -> None:
    """The tracer leaves a tensor that is no parameter in a node, where the quantiser does not look."""
    factors = {node.input[1] for node in graph.node if node.op_type == "MatMul"}
    for node in [node for node in graph.node if node.op_type == "Constant" and node.output[0] in factors]:
        graph.initializer.append(node.attribute[0].t)
        graph.initializer[-1].name = node.output[0]
        graph.node.remove(node)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The tracer warns of each constant, and the quantiser advises on the root logger."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    handlers = list(logging.root.handlers)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
        logging.root.handlers[:] = handlers


def _subword_tokenizer(own: SubwordTokenizer) -> Tokenizer:
    """The prompt becomes part of the frame, so that a caller need not know of it."""
    tokenizer = Tokenizer.from_str(own.hf_tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    if own.prompt:
        ids = list(own.encode(["a"])[0].ids)
        frame = {"before": ids[: own.frame[0]], "after": ids[len(ids) - own.frame[1] :]}
        special = [
            {"id": key, "ids": ids, "tokens": list(map(tokenizer.id_to_token, ids))} for key, ids in frame.items()
        ]
        tokenizer.post_processor = processors.TemplateProcessing(single="before $A after", special_tokens=special)
    return tokenizer


def _word_tokenizer(network: Recurrent) -> Tokenizer:
    """`words.token_spans` and `vocabulary_form`, in the terms of the tokenizers library."""
    content = json.loads(Tokenizer(models.WordLevel({}, "unknown word")).to_str())
    content["model"]["vocab"] = {"unknown word": UNKNOWN, **network.rows}
    tokenizer = Tokenizer.from_str(json.dumps(content))
    replaced = {"’": "'", "ß": "ss", "ς": "σ"}
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.NFKC(),
            normalizers.Lowercase(),
            *(normalizers.Replace(old, new) for old, new in replaced.items()),
            normalizers.Replace(Regex(_WHOLE_NUMBER), "0"),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(TOKEN_PATTERN.replace("BLK", "blk")), "removed", invert=True)
    return tokenizer
