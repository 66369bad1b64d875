"""An export beside its teacher in ONNX Runtime with dynamic int8: size, and speed in batches and one at a time."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import Result, isolated, nlusift, sized
from benchmarks.inputs import configured, trained
from benchmarks.peers.onnx_runtime import batches
from nlusift.data.formats import write_utterances
from nlusift.data.utterance import Utterance
from nlusift.export.settings import STEPS
from nlusift.models import checkpoint
from nlusift.models.card import Card
from nlusift.models.settings import RuntimeSettings
from nlusift.report.document import Line, Table

RUN = "dataset=hwu64 dataset.shots=10 model=sentence"
BATCH_SIZE = 32
ALONE = 300

Predict = Callable[[Sequence[str]], list[str | None]]


def measure(scratch: Path) -> Result:
    run, data = trained(RUN, scratch / "run"), configured(RUN)[1]
    write_utterances(data.base, scratch / "train.jsonl")
    write_utterances([Utterance(row.text) for row in data.pool], scratch / "pool.jsonl")
    files = (f"{role}={scratch / role}.jsonl" for role in ("train", "pool"))
    nlusift("export", f"checkpoint={run}", *files, "layers=3", f"steps={sized(STEPS)}", f"out={scratch / 'ours'}")
    isolated(peer_export, run / "model", scratch / "peer")
    (scratch / "three.txt").write_text("wake me at seven\nplay some jazz\nwill it rain\n", encoding="utf-8")
    process = nlusift("predict", f"checkpoint={scratch / 'ours'}", f"input={scratch / 'three.txt'}").seconds
    lines = [
        Line([name, *isolated(figures, load, scratch / folder, data.tests["test"]), whole])
        for name, load, folder, whole in [
            ("the teacher in ONNX Runtime, int8", peer, "peer", ""),
            ("export", ours, "ours", f"{process:.1f}"),
        ]
    ]
    header = ["model", "MB", "accuracy, %", "utterances/s", "one at a time, ms", "predict of three lines, s"]
    return Result(Table("Ten-shot HWU64, on one thread", header, lines))


def figures(load: Callable[[Path], Predict], folder: Path, rows: Sequence[Utterance]) -> list[str]:
    predict, texts = load(folder), [row.text for row in rows]
    predict(texts[:BATCH_SIZE])
    start = time.process_time()
    answers = predict(texts)
    middle = time.process_time()
    for text in texts[:ALONE]:
        predict([text])
    alone = (time.process_time() - middle) / ALONE
    size = sum(path.stat().st_size for path in folder.iterdir() if path.is_file())
    right = sum(answer == row.intent for answer, row in zip(answers, rows, strict=True)) / len(rows)
    return [f"{size / 1e6:.1f}", f"{100 * right:.1f}", f"{len(texts) / (middle - start):,.0f}", f"{1000 * alone:.1f}"]


def ours(folder: Path) -> Predict:
    model = checkpoint.load(folder, RuntimeSettings(threads=1))
    return lambda texts: [row.intent for row in model.predict(texts)]


def peer_export(model: Path, folder: Path) -> None:
    """The encoder with the runtime's own fusions and quantiser. Pooling and the head are left to numpy."""
    import json

    import numpy as np
    import onnx
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from safetensors.numpy import load_file

    encoder = transformers.AutoModel.from_pretrained(model, attn_implementation="eager", add_pooling_layer=False).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    example = tokenizer(["a", "a b c"], padding=True, return_tensors="pt")
    inputs = {name: example[name] for name in ("input_ids", "attention_mask")}
    axes = {name: {0: "rows", 1: "subwords"} for name in (*inputs, "states")}
    folder.mkdir()
    path = str(folder / "model.onnx")
    names: dict[str, Any] = {"input_names": list(inputs), "output_names": ["states"], "dynamic_axes": axes}

    class States(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.encoder = encoder

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> object:
            return self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state

    torch.onnx.export(States().eval(), tuple(inputs.values()), path, dynamo=False, **names)
    fused = optimize_model(path, "bert", encoder.config.num_attention_heads, encoder.config.hidden_size).model
    quantize_dynamic(fused, path, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    np.save(folder / "head.npy", load_file(model / "heads.safetensors")["prototypes"])
    (folder / "labels.json").write_text(json.dumps(Card.read(model).labels.intents), encoding="utf-8")


def peer(folder: Path) -> Predict:
    """Input sorted by length, in padded batches."""
    import json

    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    tokenizer, head = Tokenizer.from_file(str(folder / "tokenizer.json")), np.load(folder / "head.npy")
    tokenizer.no_padding()
    head /= np.linalg.norm(head, axis=1, keepdims=True)
    labels = json.loads((folder / "labels.json").read_bytes())

    def predict(texts: Sequence[str]) -> list[str | None]:
        rows = [tokenizer.encode(text).ids for text in texts]
        best = np.zeros(len(rows), dtype=int)
        for batch, inputs in batches(rows, BATCH_SIZE):
            [states] = session.run(None, inputs)
            best[batch] = ((states * inputs["attention_mask"][:, :, None].astype(bool)).sum(axis=1) @ head.T).argmax(
                axis=1
            )
        return [labels[index] for index in best]

    return predict
