"""A table's sweep, from `experiments/TABLE/sweep.yaml`, as a user's overrides narrow or change it."""

import shlex
from dataclasses import dataclass, replace
from typing import Self

from ruamel.yaml import YAML

from nlusift.config.compose import Composer
from nlusift.config.overrides import Axes, Value, parse_overrides
from nlusift.config.resources import EXPERIMENTS
from nlusift.errors import UserError
from nlusift.runs.config import METHOD_GROUPS, RunConfig
from nlusift.runs.expand import configure
from nlusift.runs.jobs import Job, folder_name, name_jobs
from nlusift.runs.launch import Launcher
from nlusift.runs.record import Cell
from nlusift.settings import Settings, suggest


class Scale(Settings):
    sweeps: list[str]
    """Each is what would follow `nlusift run -m`."""
    notes: list[str] = []
    """What differs from the paper."""


class Table(Settings):
    name: str
    title: str
    scales: dict[str, Scale]
    notes: list[str] = []
    trains: bool = True
    """False for a table of corpus statistics."""

    @classmethod
    def read(cls, name: str) -> Self:
        if name not in table_names():
            raise UserError(f"There is no table {name}; {suggest(name, table_names())}")
        return cls.parse({"name": name, **YAML(typ="safe").load(EXPERIMENTS / name / "sweep.yaml")})


@dataclass(frozen=True)
class TableJobs:
    jobs: list[Job]
    own: list[Job]
    """The jobs of the table as it is shipped."""
    changed: bool
    """Whether some job is not one of the table's own."""


def table_names() -> list[str]:
    return sorted(path.parent.name for path in EXPERIMENTS.glob("*/sweep.yaml"))


def table_jobs(table: Table, scale: str, wanted: Axes, composer: Composer, launcher: Launcher) -> TableJobs:
    if scale not in table.scales:
        raise UserError(f"{table.name} has no scale {scale}; {suggest(scale, table.scales)}")
    sweeps = [parse_overrides(shlex.split(line), multirun=True).axes for line in table.scales[scale].sweeps]

    def jobs_of(all_axes: list[Axes]) -> list[Job]:
        configs = configure(all_axes, composer, launcher)
        return name_jobs(configs) if table.trains else [_counting(config) for config in configs]

    own = jobs_of(sweeps)
    chosen = jobs_of(_overridden(sweeps, wanted, composer)) if wanted else own
    if not chosen:
        raise UserError(f"No job of {table.name} has all these values; `dry_run=true` alone lists its jobs.")
    known = {job.config.key: job for job in own}
    if any(job.config.key not in known for job in chosen):
        return TableJobs(chosen, own, changed=True)
    return TableJobs([replace(known[job.config.key], config=job.config) for job in chosen], own, False)


def _overridden(sweeps: list[Axes], wanted: Axes, composer: Composer) -> list[Axes]:
    """Seeds, pools and configs that the table has narrow it to their jobs. Anything else replaces the table's value."""
    chosen = composer.choose({})
    defaults: dict[str, Value] = {"seed": "0", "dataset.pool": "train", "dataset.shots": None}
    defaults |= {group: chosen[group].get("name", "default") for group in METHOD_GROUPS}
    narrowing = {}
    for key in wanted.keys() & defaults.keys():
        offered = [axes.get(key, [defaults[key]]) for axes in sweeps]
        if all(any(value in values for values in offered) for value in wanted[key]):
            narrowing[key] = [[value for value in values if value in wanted[key]] for values in offered]
    result = []
    for index, axes in enumerate(sweeps):
        # A replaced config takes the table's settings for it along, but for the budget and the like of a selection.
        replaced = tuple(f"{key}." for key in wanted if key not in (*narrowing, "selection"))
        kept = {key: values for key, values in axes.items() if not key.startswith(replaced)}
        merged = kept | wanted | {key: values[index] for key, values in narrowing.items()}
        if all(merged.values()):
            result.append(merged)
    return result


def _counting(config: RunConfig) -> Job:
    cell = Cell(dataset=config.dataset.name, model="", arm="none")
    return Job(config, cell, folder_name(cell, config.seed, {}))
