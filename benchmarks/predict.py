"""From a JSONL file of distinct texts to a file of labels, as a whole process."""

from pathlib import Path

import polars as pl

from benchmarks.harness import Race, Result, nlusift, python, races
from benchmarks.inputs import configured, synthetic_pool, trained

RUNS = {
    "bert_tiny": ("dataset=massive model=bert_tiny", 100_000),
    "DistilBERT": ("dataset=snips model=distilbert split=base", 3_000),
}


def measure(scratch: Path) -> Result:
    rows = []
    for name, (line, size) in RUNS.items():
        model, texts = trained(line, scratch / name) / "model", scratch / "texts.jsonl"
        pool = synthetic_pool(configured(line)[1].base, 2 * size)
        pool.select("text").unique(maintain_order=True).head(size).write_ndjson(texts)
        outs = scratch / "ours.jsonl", scratch / "peer.jsonl"
        ours = nlusift("predict", f"checkpoint={model}", f"input={texts}", f"out={outs[0]}")
        peer = python("-m", "benchmarks.peers.pipeline", model, texts, outs[1])
        same = (pl.read_ndjson(outs[0])["intent"] == pl.read_ndjson(outs[1])["intent"]).sum()
        work, answers = f"{name}, {size:,} utterances", f"{same:,} labels the same"
        rows.append(Race(work, "pipeline", ours.seconds, peer.seconds, "2×", answers, same >= 0.99 * size))
    return races("Prediction", rows)
