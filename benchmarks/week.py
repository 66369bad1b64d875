"""The steps of a team's week with the default model, on some rows and on ten times as many."""

from pathlib import Path

import polars as pl

from benchmarks.commands import calls
from benchmarks.harness import Result, isolated, nlusift, sized
from benchmarks.inputs import configured, synthetic_pool
from nlusift.report.document import Line, Table

STEPS = {
    "audit train={rows} out={out}": 1_000,
    "run dataset=files dataset.train={rows} tracking=none store={out}-store out={out}": 1_000,
    "select train={train} pool={texts} n=50 out={out}.csv": 5_000,
    "merge train={train} answers={rows} out={out}.csv": 1_000,
    "predict checkpoint={model} input={texts} out={out}.csv": 5_000,
    "compare {rows} {changed} gold={rows} out={out}.md": 10_000,
    "export checkpoint={model} train={train} pool={texts} out={out}": 1_000,
}


def measure(scratch: Path) -> Result:
    data = configured("dataset=banking77")[1]
    train, model = scratch / "train.csv", scratch / "model"
    synthetic_pool(data.base, max(sized(1_000), 200)).write_csv(train)
    nlusift("run", "dataset=files", f"dataset.train={train}", "tracking=none", f"store={scratch}/store", f"out={model}")
    seeds = iter(range(1, 1_000))

    def words(step: str, size: int) -> list[str]:
        """Each attempt gets rows of its own, so that no cache helps it."""
        seed = next(seeds)
        rows = synthetic_pool(data.base, size, seed).unique("text", maintain_order=True)
        every_tenth = pl.when(pl.int_range(pl.len()) % 10 == 9).then(pl.col("intent").shift()).otherwise("intent")
        frames = {"rows": rows, "texts": rows.select("text"), "changed": rows.with_columns(intent=every_tenth)}
        files = {name: scratch / f"{seed}-{name}.csv" for name in frames}
        for name, frame in frames.items():
            frame.write_csv(files[name])
        return step.format(train=train, model=model, out=scratch / f"{seed}-out", **files).split()

    lines = []
    for step, few in STEPS.items():
        sizes = sized(few), 10 * sized(few)
        seconds = [nlusift(*words(step, size)).seconds for size in sizes]
        _, *called = isolated(calls, *(words(step, size) for size in (sizes[0], *sizes)))
        lines.append(Line([step.split()[0], f"{sizes[0]:,}", *(f"{value:.1f}" for value in (*seconds, *called))]))
    header = ["", "rows", "process", "process, ten times the rows", "call", "call, ten times the rows"]
    return Result(Table("Seconds for each step of a week", header, lines))
