"""From a JSONL file of distinct texts to a file of labels, as a whole process and as a call after the imports."""

import time
from pathlib import Path

import polars as pl

from benchmarks.commands import calls
from benchmarks.harness import Race, Result, isolated, nlusift, python, races, same_allocator, sized
from benchmarks.inputs import configured, synthetic_pool, trained
from benchmarks.peers import onnx_runtime

RUNS = {
    "bert_tiny": (f"dataset=massive model=bert_tiny split.size={sized(5000)}", sized(100_000)),
    "DistilBERT": (f"dataset=massive model=distilbert model.epochs=1 split.size={sized(5000)}", sized(3_000)),
}


def measure(scratch: Path) -> Result:
    rows = []
    for name, (line, size) in RUNS.items():
        model, texts = trained(line, scratch / name) / "model", scratch / "texts.jsonl"
        pool = synthetic_pool(configured(line)[1].base, 2 * size)
        pool.select("text").unique(maintain_order=True).head(size).write_ndjson(texts)
        outs = scratch / "ours.jsonl", scratch / "peer.jsonl"
        onnx = scratch / f"{name}-onnx"
        isolated(onnx_runtime.export, model, onnx)
        ours = nlusift("predict", f"checkpoint={model}", f"input={texts}", f"out={outs[0]}")
        for peer, script, folder in (("pipeline", "pipeline", model), ("ONNX Runtime", "onnx_runtime", onnx)):
            with same_allocator():
                seconds = python("-m", f"benchmarks.peers.{script}", folder, texts, outs[1]).seconds
            same = (pl.read_ndjson(outs[0])["intent"] == pl.read_ndjson(outs[1])["intent"]).sum()
            work, answers = f"{name}, {size:,} utterances", f"{same:,} labels the same"
            rows.append(Race(work, peer, ours.seconds, seconds, answers, same >= 0.999 * size))
        words = ["predict", f"checkpoint={model}"]
        _, called = isolated(calls, [*words, "text=hello"], [*words, f"input={texts}", f"out={outs[0]}"])
        with same_allocator():
            seconds = isolated(peer_call, onnx, texts, outs[1])
        rows.append(rows[-1]._replace(work=f"{name}, after the imports", our_seconds=called, peer_seconds=seconds))
    return races("Prediction", rows)


def peer_call(folder: Path, texts: Path, out: Path) -> float:
    start = time.perf_counter()
    onnx_runtime.label(folder, texts, out)
    return time.perf_counter() - start
