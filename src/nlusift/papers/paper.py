"""The papers' figures and claims, from `experiments/TABLE/paper.yaml`."""

import functools
from typing import Any, Literal

from pydantic import Field
from ruamel.yaml import YAML

from nlusift.config.resources import EXPERIMENTS
from nlusift.report.estimates import Estimate
from nlusift.report.groups import BASELINE, Group
from nlusift.settings import Settings


class Scope(Settings):
    """Some of a table's cells. An empty list allows any."""

    datasets: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    pools: tuple[str, ...] = ()
    arms: tuple[str, ...] = ()

    def covers(self, group: Group) -> bool:
        cell = group.cell
        named = [
            (cell.dataset, self.datasets),
            (cell.model, self.models),
            (cell.pool, self.pools),
            (cell.arm, self.arms),
        ]
        return all(name in allowed for name, allowed in named if allowed)


class Place(Scope):
    """A row or a column of the paper's layout. Where they cross lies one figure."""

    test_sets: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()

    def holds(self, row: Estimate) -> bool:
        named = [(row.test_set, self.test_sets), (row.metric, self.metrics)]
        return self.covers(row.group) and all(name in allowed for name, allowed in named if allowed)


class Figures(Scope):
    budget: int | None = None
    values: dict[str, dict[str, float]]
    """By test set and metric, as in a record."""
    significant: tuple[str, ...] | None = None
    """The test sets whose figure the paper marks as significant; None, where it tests none."""


class Subset(Settings):
    """The rows of some domains, scored as a test set of their own."""

    of: str
    domains: tuple[str, ...]


class Overlap(Settings):
    """Two arms whose errors the paper compares, by the names to show, and the overlap that it gives for each corpus."""

    title: str
    arms: dict[str, Scope] = Field(min_length=2, max_length=2)
    paper: dict[str, float] = Field(default_factory=dict)


class Claim(Scope):
    """`better` and `worse` are than the arm `against`; `holds` is no worse than it by more than `tolerance`;
    `reaches` is no worse than the paper's figure by more than `tolerance`; `equals` is that very figure."""

    text: str
    expect: Literal["better", "worse", "holds", "reaches", "equals"]
    metrics: tuple[str, ...]
    test_sets: tuple[str, ...] = ("test",)
    against: str = BASELINE
    tolerance: float = 0.0

    @property
    def is_level(self) -> bool:
        return self.expect in ("reaches", "equals")


class Paper(Settings):
    source: str
    settings: dict[str, list[Any]] = Field(default_factory=dict)
    """The values that a run's settings must have for it to be the paper's experiment, and not a stand-in."""
    private_data: bool = False
    """The paper's data is not public, so every run is a stand-in."""
    figures: list[Figures]
    claims: list[Claim]
    notes: tuple[str, ...] = ()
    rows: dict[str, Place] = Field(default_factory=dict)
    columns: dict[str, Place] = Field(default_factory=dict)
    subsets: dict[str, Subset] = Field(default_factory=dict)
    overlaps: tuple[Overlap, ...] = ()

    def is_exact(self, group: Group) -> bool:
        """Settings that a run does not have, such as another model's, are not held against it."""
        fits = (group.settings[key] in allowed for key, allowed in self.settings.items() if key in group.settings)
        return not self.private_data and all(fits)

    def values(self, group: Group) -> dict[str, dict[str, float]]:
        return self.figures_of(group).values

    def figures_of(self, group: Group) -> Figures:
        for figures in self.figures:
            if figures.covers(group) and (figures.budget is None or group.cell.budget in (None, figures.budget)):
                return figures
        return Figures(values={})


@functools.cache
def papers() -> dict[str, Paper]:
    """Each table's paper, by the table's name."""
    paths = sorted(EXPERIMENTS.glob("*/paper.yaml"))
    return {path.parent.name: Paper.model_validate(YAML(typ="safe").load(path)) for path in paths}


def paper_for(group: Group, table: str | None) -> Paper | None:
    """A table's own paper; in any other sweep, the one whose very experiment this is."""
    if table in papers():
        return papers()[table]
    return next((paper for paper in papers().values() if paper.is_exact(group) and paper.values(group)), None)
