"""Peak memory of `nlusift mine` on synthetic logs, shuffled across 20 Parquet files.

python benchmarks/mine_memory.py [TURNS]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from nlusift.data.corpora.demo import DemoSettings

FILES = 20


def write_logs(folder: Path, turns: int) -> None:
    """Dialogues of two turns: a fifth say `stop`, a tenth rephrase, and nearly all other texts are different."""
    texts = pl.Series([row.text for row in DemoSettings().load().train])
    rng = np.random.default_rng(0)
    for file in range(FILES):
        number = rng.permutation(np.arange(file, turns, FILES))
        dialogue = number // 2
        request = np.where(dialogue % 10 == 0, dialogue, number * 7919) % len(texts)
        frame = pl.DataFrame({"n": number, "d": dialogue, "request": request, "said": texts[request]})
        frame.select(
            dialogue_id=pl.format("dialogue-{}", "d"),
            time=pl.from_epoch(1_700_000_000 + 4 * pl.col("n")),
            text=pl.when(pl.col("d") % 5 == 1).then(pl.lit("stop")).otherwise(pl.format("{} {}", "said", "n")),
            asr_confidence=pl.Series(rng.beta(14, 2, len(number))),
            intent=pl.format("intent_{}", pl.col("request") % 60),
            interrupted=pl.Series(rng.random(len(number)) < 0.05),
        ).write_parquet(folder / f"logs-{file}.parquet")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_logs(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 20_000_000)
        command = ["mine", f"logs={scratch}/*.parquet", f"out={scratch}/pool.jsonl"]
        subprocess.run([sys.executable, "-m", "nlusift", *command], check=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")  # Linux counts in kB
