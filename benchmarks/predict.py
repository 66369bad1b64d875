"""From a JSONL file of distinct texts to a file of labels, as a whole process."""

from pathlib import Path

import polars as pl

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
    return races("Prediction", rows)
