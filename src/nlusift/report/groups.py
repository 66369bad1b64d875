"""Which runs may be averaged, and which may be paired."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from nlusift.report.runs import Run
from nlusift.runs.identity import descriptions
from nlusift.runs.record import Cell

BASELINE = "none"

_METHODS = ("selection.", "attribution.", "sparsity.")
"""The settings in which arms differ. All the others are an arm's context, which it shares with its controls."""

_ARM_ORDER = (BASELINE, "random", "margin", "frequency", "no_penalty", "unknown_vector", "word_dropout")


@dataclass(eq=False)
class Group:
    """Runs whose settings differ in the seed alone: one row of a table."""

    cell: Cell
    settings: dict[str, Any]
    runs: dict[int, Run] = field(default_factory=dict)
    variant: dict[str, Any] = field(default_factory=dict)
    """The settings that tell this group from others which would otherwise look the same."""
    repeats: int = 0
    """Further runs of a seed that it already has, which are not counted again."""

    @property
    def context(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if not key.startswith(_METHODS)}

    @property
    def block(self) -> str:
        """What the arms that stand in one table have in common."""
        pool = self.cell.pool and f"pool {self.cell.pool}"
        parts = [self.cell.dataset, self.cell.model, pool, self.variant_text(self.context)]
        return ", ".join(filter(None, parts))

    @property
    def series(self) -> str:
        return f"{self.cell.arm} {self.variant_text(self.settings.keys() - self.context.keys())}".strip()

    @property
    def label(self) -> str:
        return self.series if self.cell.budget is None else f"{self.series} n={self.cell.budget}"

    def variant_text(self, keys: Iterable[str]) -> str:
        return " ".join(f"{key}={_typed(self.variant[key])}" for key in sorted(self.variant.keys() & set(keys)))


def group_runs(runs: Iterable[Run]) -> list[Group]:
    """Gather the seeds of each setting, in the order of a table: by block, with the controls first."""
    gathered: dict[Hashable, Group] = {}
    runs = sorted(runs, key=lambda run: run.record.seed)
    for run, settings in zip(runs, descriptions([run.record.experiment for run in runs]), strict=True):
        record = run.record
        del settings["selection.n"]  # The cell has it.
        group = gathered.setdefault((record.cell, json.dumps(settings, sort_keys=True)), Group(record.cell, settings))
        group.repeats += group.runs.setdefault(record.seed, run) is not run
    groups = list(gathered.values())
    _label(groups, lambda group: (group.cell.dataset, group.cell.model, group.cell.pool), lambda group: group.context)
    _label(groups, lambda group: group.cell, lambda group: group.settings)
    return sorted(groups, key=_order)


def control_of(group: Group, arm: str, groups: Sequence[Group]) -> Group | None:
    """The group of that arm which ran in the same context, and of several the one nearest in its own settings."""

    def distance(other: Group) -> int:
        return sum(other.settings.get(key, value) != value for key, value in group.settings.items())

    candidates = sorted(
        (
            other
            for other in groups
            if other.cell.arm == arm != group.cell.arm
            and (other.block, other.context) == (group.block, group.context)
            and other.cell.budget in (None, group.cell.budget)
        ),
        key=distance,
    )
    tied = len(candidates) > 1 and distance(candidates[0]) == distance(candidates[1])
    return candidates[0] if candidates and not tied else None


def _label(
    groups: Sequence[Group], family: Callable[[Group], Hashable], settings: Callable[[Group], dict[str, Any]]
) -> None:
    families = defaultdict(list)
    for group in groups:
        families[family(group)].append(group)
    for members in families.values():
        values = [settings(group) for group in members]
        for key in set().union(*values):
            if any(own.get(key) != values[0].get(key) for own in values):
                for group in members:
                    group.variant[key] = group.settings.get(key)


def _order(group: Group) -> tuple[Any, ...]:
    arm = group.cell.arm
    rank = _ARM_ORDER.index(arm) if arm in _ARM_ORDER else len(_ARM_ORDER) + (arm == "all")
    return group.block, rank, group.series, group.cell.budget or 0


def _typed(value: object) -> str:
    """A value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
