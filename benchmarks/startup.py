"""The commands that should answer at once. Each figure is the median of five whole processes."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import Result
from benchmarks.inputs import configured, plain, synthetic_pool, write_scores
from nlusift.config.resources import EXPERIMENTS
from nlusift.report.document import Line, Table

MISTAKE = "run model.epoch=3"


def measure(scratch: Path) -> Result:
    rows = plain(configured("dataset=massive")[1].valid)
    synthetic_pool(rows, 1000).write_csv(scratch / "pool.csv")
    scores, records = write_scores(rows, scratch / "scores.csv"), EXPERIMENTS / "selection-table2" / "results" / "cpu"
    commands = {
        "--help": "run --help",
        "a config error": MISTAKE,
        "select scores= on 1,000 rows": f"select scores={scores} pool={scratch}/pool.csv n=50 out={scratch}/picks.csv",
        "report of selection-table2, with its plots": f"report {records} out={scratch}/{{}}",
        "the same report again": f"report {records} out={scratch}/0",
    }
    lines, problems = [], []
    for name, command in commands.items():
        seconds = statistics.median(_run(command.format(attempt))[0] for attempt in range(5))
        if " torch\n" in _run(command.format("last"), "-Ximporttime")[1]:
            problems.append(f"{name} imports torch.")
        lines.append(Line([name, f"{seconds:.2f}"]))
    return Result(Table("Commands that never import torch", ["", "seconds"], lines), problems)


def _run(command: str, *options: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *options, "-m", "nlusift", *command.split()], capture_output=True, text=True)
    if done.returncode != (2 if command == MISTAKE else 0):
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start, done.stderr
