"""Time and memory on inputs that are ten times larger, as whole processes, from Parquet files."""

from pathlib import Path

from benchmarks.harness import Result, isolated, nlusift
from benchmarks.inputs import configured, plain, trained, write_logs, write_pool, write_scores
from nlusift.report.document import Line, Table


def measure(scratch: Path) -> Result:
    _, data = configured("dataset=massive")
    rows, out = plain(data.base), f"out={scratch / 'out.jsonl'}"
    scores = write_scores(plain(data.valid), scratch / "scores.csv")
    model = trained("dataset=massive model=bert_tiny", scratch / "run")
    cases = {
        "select, diversity, 5,000 picks": (write_pool, 50_000_000, f"select scores={scores} n=5000 pool="),
        "select, guarded, 1,000 picks": (write_pool, 10_000_000, f"select checkpoint={model} n=1000 pool="),
        "mine": (write_logs, 20_000_000, "mine logs="),
    }
    lines = []
    for name, (write, large, command) in cases.items():
        sizes = large // 10, large
        folders = (isolated(write, rows, size, scratch / f"{len(lines)}-{size}") for size in sizes)
        few, many = (nlusift(*f"{command}{folder}".split(), out) for folder in folders)
        figures = [f"{few.seconds:.1f}", f"{many.seconds:.1f}", f"{many.seconds / few.seconds:.1f}×"]
        lines.append(Line([name, f"{large:,}", *figures, f"{many.gigabytes:.2f}"]))
    return Result(Table("Ten times the rows", ["", "rows", "a tenth, s", "all, s", "growth", "peak, GB"], lines))
