"""python -m benchmarks.peers.onnx_runtime FOLDER INPUT OUT: label a JSONL file with ONNX Runtime, without torch."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

INPUTS = ("input_ids", "attention_mask")
BATCH_SIZE = 64


def export(model: Path, folder: Path) -> None:
    """In fp32, with the runtime's own fusions for BERT's kind. It is done once, so it is not timed."""
    import torch
    import transformers
    from onnxruntime.transformers.optimizer import optimize_model

    network = transformers.AutoModelForSequenceClassification.from_pretrained(model, attn_implementation="eager")
    example = transformers.AutoTokenizer.from_pretrained(model)(["a", "a b c"], padding=True, return_tensors="pt")
    folder.mkdir()
    path = str(folder / "model.onnx")
    axes = dict.fromkeys(INPUTS, {0: "rows", 1: "subwords"}) | {"logits": {0: "rows"}}  # noqa: RUF024
    names = {"input_names": list(INPUTS), "output_names": ["logits"], "dynamic_axes": axes}
    torch.onnx.export(network.eval(), (), path, kwargs={name: example[name] for name in INPUTS}, dynamo=False, **names)
    optimize_model(path, "bert", network.config.num_attention_heads, network.config.hidden_size).save_model_to_file(
        path
    )
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(model / name, folder)


def batches(rows: list[list[int]], size: int) -> Iterator[tuple[NDArray[np.intp], dict[str, NDArray[np.int64]]]]:
    """Padded batches of rows sorted by length, each with its rows' positions."""
    order = np.argsort([len(row) for row in rows], kind="stable")
    for start in range(0, len(rows), size):
        batch = order[start : start + size]
        widths = np.array([len(rows[row]) for row in batch])
        mask = np.arange(widths.max()) < widths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate([rows[row] for row in batch])
        yield batch, dict(zip(INPUTS, (ids, mask.astype(np.int64)), strict=True))


def label(folder: Path, source: Path, out: Path) -> None:
    texts = [json.loads(line)["text"] for line in source.read_text("utf-8").splitlines()]
    labels = json.loads((folder / "config.json").read_bytes())["id2label"]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(128)
    rows = [row.ids for row in tokenizer.encode_batch_fast(texts)]
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    logits = np.empty((len(rows), len(labels)), np.float32)
    for batch, inputs in batches(rows, BATCH_SIZE):
        [logits[batch]] = session.run(None, inputs)
    confidences = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
    with out.open("w", encoding="utf-8") as file:
        for text, best, confidence in zip(texts, logits.argmax(axis=1), confidences.tolist(), strict=True):
            print(json.dumps({"text": text, "intent": labels[str(best)], "confidence": confidence}), file=file)


if __name__ == "__main__":
    label(*map(Path, sys.argv[1:]))
