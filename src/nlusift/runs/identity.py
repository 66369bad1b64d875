"""The one definition of an experiment: what two runs share if they differ in their seed alone."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from nlusift.settings import flatten

_WATCHING = ("log_every_n_steps", "enable_progress_bar", "enable_model_summary", "detect_anomaly", "profiler")
NEUTRAL = (
    *("seed", "runtime", "tracking", "launcher", "logger"),
    *(f"trainer.{name}" for name in ("name", "accelerator", "num_sanity_val_steps", *_WATCHING)),
)
"""The groups and keys that say where a job runs and who is told. All others bear on its result."""

_NOT_NEUTRAL = ("runtime.precision",)

_LIGHTNING = ("trainer.", "callbacks.", "ckpt_path")
"""Here None means that nothing is passed on, which is what a record without these keys did."""

DATA = "data"


@dataclass(frozen=True)
class Experiment:
    settings: Mapping[str, Any]
    """Flat, as they are typed."""
    facts: Mapping[str, Any]
    """What the settings stood for: classes, outside code, starting weights, rows. Not all are known of every run."""

    @classmethod
    def of(
        cls, config: Mapping[str, Any], code: Mapping[str, Any], budget: int | None, data: str | None = None
    ) -> Self:
        """From a record's fields of these names. `code` has an entry for `attribution` only if the run attributes."""
        unused = [] if budget else ["selection.per_class"]
        if "attribution" not in code:
            unused.append("attribution")

        def bearing(values: Mapping[str, Any]) -> dict[str, Any]:
            given = (
                item for item in flatten(values).items() if item[1] is not None or not item[0].startswith(_LIGHTNING)
            )
            return {key: value for key, value in given if bears_on_result(key, unused)}

        facts = bearing(code) | {DATA: data and data[:8]}
        known = {key: value for key, value in facts.items() if value is not None}
        return cls(bearing(config) | {"selection.n": budget}, known)

    def agrees(self, other: "Experiment") -> bool:
        """Whether the two are the same, as far as both are known."""
        shared = self.facts.keys() & other.facts.keys()
        return self.settings == other.settings and all(self.facts[key] == other.facts[key] for key in shared)

    @property
    def key(self) -> str:
        return digest([self.settings, self.facts])


def bears_on_result(key: str, unused: Sequence[str] = ()) -> bool:
    return key in _NOT_NEUTRAL or {key, key.partition(".")[0]}.isdisjoint((*NEUTRAL, *unused))


def descriptions(experiments: Sequence[Experiment]) -> list[dict[str, Any]]:
    """Each one's settings and data, and the facts in which it differs from another with like settings.

    Runs with equal descriptions may be averaged.
    """

    def place(experiment: Experiment, key: str) -> tuple[str, str]:
        group = key.partition(".")[0] + "."
        return key, str(sorted(item for item in experiment.settings.items() if item[0].startswith(group)))

    seen = defaultdict(set)
    for experiment in experiments:
        for key, value in experiment.facts.items():
            seen[place(experiment, key)].add(str(value))

    def telling(each: Experiment) -> dict[str, Any]:
        return {key: fact for key, fact in each.facts.items() if key == DATA or len(seen[place(each, key)]) > 1}

    return [{**each.settings, **telling(each)} for each in experiments]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]
