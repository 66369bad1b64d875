"""From overrides to checked jobs, each with its place in the table and its folder."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nlusift.data.record import Cell, PlannedJob
from nlusift.study.compose import Composer, build
from nlusift.study.config import METHOD_GROUPS, RunConfig
from nlusift.study.launch import Launcher
from nlusift.study.overrides import Axes, Value, combinations


@dataclass(frozen=True)
class Job:
    config: RunConfig
    cell: Cell
    folder: str

    @property
    def planned(self) -> PlannedJob:
        return PlannedJob(folder=self.folder, cell=self.cell, seed=self.config.seed)


def configure(axes: Axes, composer: Composer, launcher: Launcher, other_keys: Iterable[str] = ()) -> list[RunConfig]:
    """Check the config of every job of a sweep."""
    shared: dict[str, Value] = {}
    if launcher.threads is not None:
        shared = {"runtime.threads": str(launcher.threads), "runtime.progress": "false"}
    jobs = [shared | values for values in combinations(axes)]

    def groups_of(values: dict[str, Value]) -> dict[str, Any]:
        composed = composer.compose(values, other_keys)
        kinds = {name: field.annotation for name, field in RunConfig.model_fields.items() if name != "seed"}
        built = {name: build(composed, name, kind) for name, kind in kinds.items() if kind is not None}
        return {**built, "seed": composed["seed"]}

    if "split.size" in axes and "split" not in axes:
        jobs = [{"split": "base", **values} for values in jobs]
    groups = [groups_of(values) for values in jobs]
    # The whole sweep moves to the base set, so that its baseline is the model that the picks are added to.
    if "split" not in axes and any(job["selection"].name != "none" for job in groups):
        base = groups_of({**jobs[0], "split": "base"})["split"]
        groups = [job if job["dataset"].has_pool or "split.size" in axes else {**job, "split": base} for job in groups]
    return [RunConfig.parse(job) for job in groups]


def name_jobs(configs: Sequence[RunConfig]) -> list[Job]:
    """Drop repeats, and name each job's folder by its cell, the settings swept within that cell, and its seed."""
    distinct = list({digest(config.experiment): config for config in configs}.values())
    rivals: dict[Cell, list[dict[str, Any]]] = defaultdict(list)
    for config in distinct:
        rivals[config.cell].append(config.experiment)
    swept = {cell: _differing(experiments) for cell, experiments in rivals.items()}
    names = [
        folder_name(config.cell, config.seed, {key: config.experiment.get(key) for key in swept[config.cell]})
        for config in distinct
    ]
    taken = Counter(names)
    return [
        Job(config, config.cell, name if taken[name] == 1 else f"{name}-{digest(config.experiment)}")
        for config, name in zip(distinct, names, strict=True)
    ]


def folder_name(cell: Cell, seed: int, swept: Mapping[str, Any]) -> str:
    parts = [cell.dataset, cell.pool, cell.model, cell.arm, f"n{cell.budget}" if cell.budget else ""]
    parts += [f"{key.partition('.')[2]}_{str(value)[-40:]}" for key, value in swept.items()]
    return f"{_slug('-'.join(part for part in parts if part))}-seed{seed}"


def default_name(jobs: Sequence[Job]) -> str:
    """A readable name that the same experiments always get, and other experiments never do."""
    cell = jobs[0].cell
    return f"{_slug(f'{cell.dataset}-{cell.model}')}-{digest(sorted(digest(job.config.experiment) for job in jobs))}"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def _differing(experiments: Sequence[dict[str, Any]]) -> list[str]:
    keys = {key for experiment in experiments for key in experiment if key.partition(".")[0] in METHOD_GROUPS}
    return sorted(key for key in keys if any(other.get(key) != experiments[0].get(key) for other in experiments))


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9_+.-]+", "_", text.lower()).strip("._-")[:120]
