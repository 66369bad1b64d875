"""Paired differences averaged over a table's corpora, models and budgets, as `experiments/TABLE/averages.yaml` asks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import Field
from ruamel.yaml import YAML

from nlusift.config.resources import EXPERIMENTS
from nlusift.report.document import Line, Table
from nlusift.report.groups import BASELINE, Group, control_of
from nlusift.report.statistics import ALPHA, Difference, Sample, holm, mean_sample, paired
from nlusift.report.tables import difference_text, gather, starred
from nlusift.settings import Settings

ERRORS = "intent_errors"
"""One less `intent_acc`. Its differences are relative."""


class Average(Settings):
    title: str
    where: dict[str, list[Any]] = Field(default_factory=dict)
    """The values allowed for a setting, or for `pool` or `budget`. A run that lacks the setting passes."""
    test_sets: tuple[str, ...] = ("test",)
    metrics: tuple[str, ...]
    against: tuple[str, ...]

    def covers(self, group: Group) -> bool:
        values = group.settings | group.cell.model_dump(exclude_none=True)
        return all(values[key] in allowed for key, allowed in self.where.items() if key in values)


class _Mean(NamedTuple):
    cells: list[str]
    seeds: int
    differences: list[Difference | None]


def average_tables(table: str | None, groups: Sequence[Group]) -> Iterator[Table]:
    path = EXPERIMENTS / (table or "") / "averages.yaml"
    for average in map(Average.parse, YAML(typ="safe").load(path) if path.exists() else []):
        arms = _on_shared_blocks(list(filter(average.covers, groups)))
        lines = []
        for metric in average.metrics:
            name = f"{metric} (vs: relative change)" if metric == ERRORS else metric
            own = _lines([found for members in arms.values() if (found := _mean(average, metric, members, groups))])
            lines += [Line([name, *[""] * (3 + len(average.against))], heading=True), *own] if own else []
        if lines:
            yield Table(average.title, ["", "mean", "cells", "seeds", *(f"vs {arm}" for arm in average.against)], lines)


def _on_shared_blocks(groups: Sequence[Group]) -> dict[str, list[Group]]:
    """Each arm's groups, in the blocks that have every arm: means over different corpora cannot be compared."""
    arms = {group.cell.arm for group in groups}
    blocks = gather(groups, lambda group: group.block).values()
    whole = (group for block in blocks if {member.cell.arm for member in block} == arms for group in block)
    return gather(whole, lambda group: group.cell.arm)


def _lines(means: Sequence[_Mean]) -> list[Line]:
    """Holm's family is a column's arms, for one metric."""
    lines = [Line(list(mean.cells)) for mean in means]
    for column in zip(*(mean.differences for mean in means), strict=True):
        corrected = iter(holm([found.p for found in column if found and found.p is not None]))
        for line, mean, found in zip(lines, means, column, strict=True):
            significant = bool(found and found.p is not None and next(corrected) < ALPHA)
            line.cells.append(starred(difference_text(found, mean.seeds), significant) if found else "")
    return lines


def _mean(average: Average, metric: str, members: Sequence[Group], groups: Sequence[Group]) -> _Mean | None:
    """An arm's mean over its groups, on the seeds that all of them have."""

    def mean(side: Sequence[Group | None], seed: int) -> Sample | None:
        runs = [group.runs[seed] for group in side if group and seed in group.runs]
        scored = "intent_acc" if metric == ERRORS else metric
        samples = [sample for run in runs for name in average.test_sets if (sample := run.sample(name, scored))]
        if len(samples) < len(side) * len(average.test_sets):
            return None
        found = mean_sample(samples)
        return replace(found, score=1 - found.score, influence=-found.influence) if metric == ERRORS else found

    ours = {seed: sample for seed in members[0].runs if (sample := mean(members, seed))}
    if not ours:
        return None
    differences = []
    cells = [
        members[0].cell.arm,
        f"{100 * sum(sample.score for sample in ours.values()) / len(ours):.2f}",
        str(len(members)),
        str(len(ours)),
    ]
    for arm in average.against:
        controls = [control_of(group, arm, groups) for group in members]
        pairs = [(sample, theirs) for seed, sample in ours.items() if (theirs := mean(controls, seed))]
        found = paired(*zip(*pairs, strict=True), relative=metric == ERRORS) if pairs else None
        differences.append(None if members[0].cell.arm == BASELINE else found)
    return _Mean(cells, len(ours), differences)
