"""From a sweep's overrides to the checked config of every job."""

from collections.abc import Iterable, Sequence
from typing import Any

from nlusift.config.compose import Composer, build, target
from nlusift.config.overrides import Axes, Value, combinations
from nlusift.runs.config import RunConfig
from nlusift.runs.launch import Launcher

_ARMS = ("selection", "sparsity")


def configure(sweeps: Sequence[Axes], composer: Composer, launcher: Launcher) -> list[RunConfig]:
    shared: dict[str, Value] = {}
    if launcher.threads is not None:
        shared = {"runtime.threads": str(launcher.threads), "runtime.progress": "false"}
    by_sweep = [[shared | _implied(values, composer) | values for values in combinations(axes)] for axes in sweeps]
    # A setting that only some arms have, as in `sparsity=none,frequency sparsity.size=50`, is for those arms.
    known = {key for jobs in by_sweep for job in jobs for key in _arm_keys(job) - _foreign_keys(job, composer)}
    configs = []
    for jobs in by_sweep:
        selects = any(composer.choose(job)["selection"].get("name") != "none" for job in jobs)
        for job in jobs:
            dropped = _foreign_keys(job, composer) & known
            values = {key: value for key, value in job.items() if key not in dropped}
            # A whole sweep moves to the base set, so that its baseline is the model that the picks are added to.
            if "split" not in values and ("split.size" in values or (selects and not _has_pool(values, composer))):
                values["split"] = "base"
            configs.append(_parse(composer.compose(values)))
    return configs


def _implied(values: dict[str, Value], composer: Composer) -> dict[str, Value]:
    """A number of picks with no strategy asks for the best one."""
    asks = "selection.n" in values and composer.choose(values)["selection"].get("name") == "none"
    return {"selection": "guarded"} if asks else {}


def _parse(composed: dict[str, Any]) -> RunConfig:
    groups = {group: build(composed, group, _kind(group)) for group in RunConfig.model_fields if group != "seed"}
    return RunConfig.parse({**groups, "seed": composed["seed"]})


def _kind(group: str) -> Any:
    return RunConfig.model_fields[group].annotation


def _has_pool(values: dict[str, Value], composer: Composer) -> bool:
    return bool(build(composer.compose(values), "dataset", _kind("dataset")).has_pool)


def _arm_keys(keys: Iterable[str]) -> set[str]:
    return {key for key in keys if key.startswith(tuple(f"{group}." for group in _ARMS))}


def _foreign_keys(values: dict[str, Value], composer: Composer) -> set[str]:
    """The settings given for this job's arm that the arm does not have."""
    fields = {group: target(composer.choose(values), group, _kind(group)).model_fields for group in _ARMS}
    return {key for key in _arm_keys(values) if key.split(".")[1] not in fields[key.split(".")[0]]}
