"""What records hold beside their scores: how the pruning ended, how good a mined pool was, and what it all cost."""

import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from nlusift.report.document import Line, Table
from nlusift.report.groups import Group
from nlusift.report.tables import gather, range_text

_PRUNING = {"lambda": "λ", "tau": "τ", "pseudo_words_left": "pseudo-words left", "pseudo_words": "of", "fits": "fits"}
_MINING = {
    "rephrase_precision": "true rephrases",
    "intent_precision": "right intent",
    "precision": "every label right",
    "recall": "recall",
}


def pruning_table(groups: Sequence[Group]) -> Iterator[Table]:
    """What the search for λ and τ ended on, as ranges over the seeds."""
    lines = []
    for block, members in gather(groups, lambda group: group.block).items():
        found = []
        for group in members:
            details = [run.record.details.get("sparsity", {}) for run in group.runs.values()]
            if any(own.get("lambda") for own in details):  # λ = 0 has no rule to meet
                met = f"{sum(bool(own.get('rule_met')) for own in details)} of {len(details)}"
                found.append(
                    Line([group.label, *(range_text([own.get(key) for own in details]) for key in _PRUNING), met])
                )
        lines += [Line([block, *[""] * len(_PRUNING), ""], heading=True), *found] if found else []
    if lines:
        yield Table("Pruning, least to greatest over the seeds", ["", *_PRUNING.values(), "rule met"], lines)


def mining_table(groups: Sequence[Group]) -> Iterator[Table]:
    """A seed's arms share one pool."""
    lines = []
    for block, members in gather(groups, lambda group: group.block).items():
        records = (run.record for group in members for run in group.runs.values())
        if pools := {record.seed: record.details["mining"] for record in records if "mining" in record.details}:
            shares = ([pool[key] for pool in pools.values() if pool[key] is not None] for key in _MINING)
            rows = statistics.fmean(pool["mined"] for pool in pools.values())
            cells = [f"{100 * statistics.fmean(own):.1f}" if own else "" for own in shares]
            lines.append(Line([block, f"{rows:,.0f}", *cells, str(len(pools))]))
    if lines:
        yield Table("The mined pool against the simulator's truth", ["", "rows", *_MINING.values(), "seeds"], lines)


def cost_note(groups: Sequence[Group]) -> str:
    """A stage that several runs share took the same time in each of their records, and counts once."""
    records = [run.record for group in groups for run in group.runs.values()]
    stages = {
        (record.cell.dataset, record.cell.model, record.seed, stage, seconds)
        for record in records
        for stage, seconds in record.timings.items()
        if stage != "total"
    }
    minutes = sum(stage[-1] for stage in stages) / 60
    machines = ", ".join(sorted({_machine_name(record.hardware) for record in records}))
    threads = range_text([record.hardware.get("threads") for record in records])
    return f"Cost: {minutes:,.0f} minutes, summed over {len(records):,} runs ({machines}; threads: {threads})."


def _machine_name(hardware: dict[str, Any]) -> str:
    return str(hardware.get("gpu") or " with ".join(filter(None, map(hardware.get, ("cpu", "instructions")))))
