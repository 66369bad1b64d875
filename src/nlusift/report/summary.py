"""`summary.csv`: every figure of a report, a line each."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from nlusift.report.estimates import CONTROLS, Contrast, Estimate
from nlusift.report.runs import Runs

_PAIRED = ("diff", "low", "high", "p", "p_holm", "detectable")

SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("dataset", "model", "arm", "pool"), pl.String),
    "budget": pl.Int64,
    **dict.fromkeys(("test_set", "metric"), pl.String),
    **dict.fromkeys(("paper", "mean", "sd"), pl.Float64),
    "seeds": pl.Int64,
    **{
        f"{name}_vs_{control}": pl.Int64 if name == "pairs" else pl.Float64
        for control in CONTROLS
        for name in (*_PAIRED, "pairs")
    },
    "variant": pl.String,
    "jobs_lost": pl.Int64,
    "notes": pl.String,
}


def summarise(estimates: Sequence[Estimate], runs: Runs) -> pl.DataFrame:
    """A cell none of whose jobs finished still gets a line, with no seeds and no figure."""
    lines = []
    for row in estimates:
        group = row.group
        lost = [problem.message for problem in runs.problems if problem.cell == group.cell]
        own = [note for run in group.runs.values() for note in run.record.notes]
        alone = ["One seed: seed variation is not covered."] if len(row.by_seed) == 1 and row.contrasts else []
        lines.append(
            group.cell.model_dump()
            | {"test_set": row.test_set, "metric": row.metric, "paper": row.figure}
            | {"mean": row.mean, "sd": row.sd, "seeds": len(row.by_seed)}
            | {key: value for arm, contrast in row.contrasts.items() for key, value in _paired(arm, contrast)}
            | {"variant": group.variant_text(group.variant), "jobs_lost": len(lost)}
            | {"notes": " ".join(dict.fromkeys([*runs.notes, *own, *alone, *lost]))}
        )
    shown = {row.group.cell for row in estimates}
    for cell in dict.fromkeys(problem.cell for problem in runs.problems if problem.cell not in shown):
        lost = [problem.message for problem in runs.problems if problem.cell == cell]
        lines.append(
            (cell.model_dump() if cell else {}) | {"seeds": 0, "jobs_lost": len(lost), "notes": " ".join(lost)}
        )
    # Rounding hides the last bits, in which machines differ, and with them the sign of a zero.
    figures = pl.col(pl.Float64).round(6)
    return pl.DataFrame(lines, schema=SCHEMA).with_columns(pl.when(figures == 0).then(figures.abs()).otherwise(figures))


def _paired(arm: str, contrast: Contrast) -> Iterable[tuple[str, float | None]]:
    found = contrast.difference
    low, high = found.mean - found.margin, found.mean + found.margin
    values = (found.mean, low, high, found.p, contrast.p_holm, found.detectable, found.seeds)
    return zip((f"{name}_vs_{arm}" for name in (*_PAIRED, "pairs")), values, strict=True)
