"""A job: a checked config, its place in the table, and the name of its folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nlusift.atomic import file_hash
from nlusift.runs.config import RunConfig, input_files
from nlusift.runs.identity import descriptions, digest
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
    distinct = list({config.key: config for config in configs}.values())
    described = descriptions([config.experiment for config in distinct])
    rivals: dict[Cell, list[dict[str, Any]]] = defaultdict(list)
    for config, values in zip(distinct, described, strict=True):
        rivals[config.cell].append(values)
    swept = {cell: _differing(experiments) for cell, experiments in rivals.items()}
    names = [
        folder_name(config.cell, config.seed, {key: values.get(key) for key in swept[config.cell]})
        for config, values in zip(distinct, described, strict=True)
    ]
    taken = Counter(names)
    return [
        Job(config, config.cell, name if taken[name] == 1 else f"{name}-{config.key}")
        for config, name in zip(distinct, names, strict=True)
    ]


def cell_name(cell: Cell, *more: str) -> str:
    parts = [cell.dataset, cell.pool, cell.model, cell.arm, f"n{cell.budget}" if cell.budget else "", *more]
    return _slug("-".join(part for part in parts if part))


def folder_name(cell: Cell, seed: int, swept: Mapping[str, Any]) -> str:
    settings = (f"{key.partition('.')[2]}_{str(value)[-40:]}" for key, value in swept.items())
    return f"{cell_name(cell, *settings)}-seed{seed}"


def default_name(jobs: Sequence[Job], *more: object) -> str:
    """A readable name that the same experiments on the same files always get, and no others do."""
    named = input_files(job.config for job in jobs)
    files = sorted(file for path in named for file in (path, *path.glob("*")) if file.is_file())
    content = [sorted(job.config.key for job in jobs), [file_hash(file) for file in files], *more]
    return f"{_slug(f'{jobs[0].cell.dataset}-{jobs[0].cell.model}')}-{digest(content)}"


def _differing(experiments: Sequence[dict[str, Any]]) -> list[str]:
    keys = {key for experiment in experiments for key in experiment}
    return sorted(key for key in keys if any(other.get(key) != experiments[0].get(key) for other in experiments))


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9_+.-]+", "_", text.lower()).strip("._-")[:120]
