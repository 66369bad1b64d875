"""Algorithm 1 on a JSONL pool, as a whole process."""

import statistics
from pathlib import Path

import polars as pl

from benchmarks.harness import Race, Result, nlusift, python, races, sized
from benchmarks.inputs import configured, plain, synthetic_pool, write_scores

ROWS, PICKS = sized(2_000_000), sized(5_000)


def measure(scratch: Path) -> Result:
    _, data = configured("dataset=massive")
    pool, scores = scratch / "pool.jsonl", write_scores(plain(data.valid), scratch / "scores.csv")
    synthetic_pool(plain(data.base), ROWS).write_ndjson(pool)
    outs = scratch / "ours.jsonl", scratch / "peer.jsonl"
    command = ["select", f"pool={pool}", f"scores={scores}", f"n={PICKS}", f"out={outs[0]}", "skip_duplicates=false"]
    ours = statistics.median_low(nlusift(*command) for _ in range(3))  # it is short enough for noise to show
    script = ["-m", "benchmarks.peers.incremental_greedy", pool, scores, PICKS, outs[1]]
    peer = statistics.median_low(python(*script) for _ in range(3))
    same = (pl.read_ndjson(outs[0])["text"] == pl.read_ndjson(outs[1])["text"]).sum()
    work, answers = f"{PICKS:,} picks of {ROWS:,} rows", f"{same:,} picks the same, in order"
    return races("Diversity", [Race(work, "an incremental greedy", ours.seconds, peer.seconds, answers, same == PICKS)])
