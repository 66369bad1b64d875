"""From a sweep's overrides to the checked config of every job."""

from collections.abc import Iterable, Sequence
from typing import Any

from nlusift.config.compose import Composer, build, target
from nlusift.config.overrides import Axes, Value, combinations
from nlusift.runs.config import Origin, RunConfig
from nlusift.runs.launch import Launcher
from nlusift.settings import Settings

_ARMS = ("selection", "sparsity")


def configure(sweeps: Sequence[Axes], composer: Composer, launcher: Launcher) -> list[RunConfig]:
    shared: dict[str, Value] = {}
    if launcher.threads is not None:
        shared = {"runtime.threads": str(launcher.threads), "runtime.progress": "false"}
    return [
        parse_config(composer.compose(shared | values), Origin(values, composer.config_dir, composer.name))
        for values in job_values(sweeps, composer)
    ]


def job_values(sweeps: Sequence[Axes], composer: Composer) -> list[dict[str, Value]]:
    """Each job's overrides, with those that the others imply."""
    by_sweep = [[_implied(values, composer) | values for values in combinations(axes)] for axes in sweeps]
    # A setting that only some arms have, as in `sparsity=none,frequency sparsity.size=50`, is for those arms.
    known = {key for jobs in by_sweep for job in jobs for key in _arm_keys(job) - _foreign_keys(job, composer)}
    result = []
    for jobs in by_sweep:
        selects = any(_selects(job, composer) for job in jobs)
        for job in jobs:
            dropped = _foreign_keys(job, composer) & known
            values = {key: value for key, value in job.items() if key not in dropped}
            # A whole sweep moves to the base set, so that its baseline is the model that the picks are added to.
            split = composer.choose(values).get("split", {})
            if "split" not in values and split.get("name") == "all":
                sized = values.get("split.size", split.get("size")) is not None
                if sized or (selects and not _has_pool(values, composer)):
                    values["split"] = "base"
            result.append(values)
    return result


def parse_config(composed: dict[str, Any], origin: Origin) -> RunConfig:
    """A field of `RunConfig` that is a `Settings` is built from its group's `_target_`; others get plain data."""
    kinds = {name: _kind(name) for name in RunConfig.model_fields if isinstance(_kind(name), type)}
    groups = {name: build(composed, name, kind) for name, kind in kinds.items() if issubclass(kind, Settings)}
    plain = {name: composed[name] for name in RunConfig.model_fields if name in composed}
    return RunConfig.parse({**plain, **groups, "origin": origin})


def _implied(values: dict[str, Value], composer: Composer) -> dict[str, Value]:
    """A number of picks with no strategy asks for the best one."""
    return {"selection": "guarded"} if "selection.n" in values and not _selects(values, composer) else {}


def _selects(values: dict[str, Value], composer: Composer) -> bool:
    return bool(composer.choose(values).get("selection", {}).get("name", "none") != "none")


def _kind(group: str) -> Any:
    return RunConfig.model_fields[group].annotation


def _has_pool(values: dict[str, Value], composer: Composer) -> bool:
    return bool(build(composer.compose(values), "dataset", _kind("dataset")).has_pool)


def _arm_keys(keys: Iterable[str]) -> set[str]:
    return {key for key in keys if key.startswith(tuple(f"{group}." for group in _ARMS)) and "._target_" not in key}


def _foreign_keys(values: dict[str, Value], composer: Composer) -> set[str]:
    """The settings given for this job's arm that the arm does not have."""
    if not (keys := _arm_keys(values)):
        return set()
    chosen = composer.compose(values) if any("._target_" in key for key in values) else composer.choose(values)
    fields = {group: target(chosen, group, _kind(group)).model_fields for group in _ARMS}
    return {key for key in keys if key.split(".")[1] not in fields[key.split(".")[0]]}
