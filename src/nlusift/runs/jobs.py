"""A job: a checked config, its place in the table, and the name of its folder."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nlusift.runs.config import METHOD_GROUPS, RunConfig
from nlusift.runs.record import Cell, PlannedJob


@dataclass(frozen=True)
class Job:
    config: RunConfig
    cell: Cell
    folder: str

    @property
    def planned(self) -> PlannedJob:
        return PlannedJob(folder=self.folder, cell=self.cell, seed=self.config.seed)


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
