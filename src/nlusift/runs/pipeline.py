"""A run as a chain of stored stages: fit → mine → attribute → select → retrain → sparsify → evaluate → refit.

A stage's key is made of its settings and its inputs' keys, so the whole chain is known before any of it runs, and a
run that is all in the store never imports torch.
"""

import logging
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nlusift.errors import UserError
from nlusift.runs.config import RunConfig
from nlusift.runs.curves import Curves, Listener
from nlusift.runs.inputs import Inputs, Reader
from nlusift.runs.lightning import CHECKPOINTS_FOLDER, replay
from nlusift.runs.provenance import made_by
from nlusift.runs.stages.attribute import Attribute
from nlusift.runs.stages.base import Context, Plan, Stage, Summary
from nlusift.runs.stages.evaluate import Evaluate
from nlusift.runs.stages.fit import Fit, Retrain
from nlusift.runs.stages.mine import Mine
from nlusift.runs.stages.refit import Refit
from nlusift.runs.stages.select import Select
from nlusift.runs.stages.sparsify import Sparsify
from nlusift.runs.store import Store

log = logging.getLogger(__name__)

STAGES: tuple[Stage, ...] = (Fit(), Mine(), Attribute(), Select(), Retrain(), Sparsify(), Evaluate(), Refit())

SUMMARY_FILE = "summary.json"


@dataclass(frozen=True)
class Outcome:
    data_hashes: dict[str, str]
    summary: Summary
    timings: dict[str, float] = field(default_factory=dict)
    from_store: list[str] = field(default_factory=list)
    weights: dict[str, Any] = field(default_factory=dict)
    """What the model started from."""


@dataclass(frozen=True)
class PlannedStage:
    name: str
    key: str
    cached: bool
    seconds: float | None
    """What a stage with the same settings took, on any seed."""


def execute(config: RunConfig, store: Store, folder: Path, reader: Reader, listener: Listener, logs: Path) -> Outcome:
    """Run the stages that the store lacks, and gather all their files in `folder`. Loggers write in `logs`."""
    inputs = reader.inputs(config)
    keys = stage_keys(config, inputs)
    total = Summary(details={"rows": inputs.sizes}, notes=inputs.notes)
    done: dict[str, Path] = {}
    files: dict[str, Path] = {}
    timings, from_store = {}, []
    # Which of a sparsity method's fits is the last is known only afterwards.
    curves = Curves(listener, None if Sparsify.name in keys else Retrain.name if Retrain.name in keys else Fit.name)
    for stage in (stage for stage in STAGES if stage.name in keys):

        def compute(out: Path, scratch: Path, stage: Stage = stage) -> None:
            log.info("%s, %s, seed %d: %s", config.dataset.name, config.model.label, config.seed, stage.name)
            context = Context(config, inputs.data, store, keys, done, out, scratch, curves.live, stage.name, logs)
            summary = stage.compute(context)
            summary = summary.model_copy(update={"curves": curves.to_store(summary.curves), **made_by(config.runtime)})
            (out / SUMMARY_FILE).write_text(summary.model_dump_json(), encoding="utf-8")

        stored = store.stage(keys[stage.name], compute)
        done[stage.name], timings[stage.name] = stored.path, round(stored.seconds, 3)
        if stored.cached:
            from_store.append(stage.name)
        else:
            (timing := _timing_file(config, inputs, store, stage.name)).parent.mkdir(exist_ok=True)
            timing.write_text(str(stored.seconds))
        files |= {path.name: path for path in stored.path.iterdir() if path.name != CHECKPOINTS_FOLDER}
        files |= {f"{CHECKPOINTS_FOLDER}/{path.name}": path for path in stored.path.glob(f"{CHECKPOINTS_FOLDER}/*")}
        summary = Summary.model_validate_json(files.pop(SUMMARY_FILE).read_bytes())
        curves.replay(summary.curves)
        for fit, curve in summary.curves.items():
            whole_model = fit.removeprefix(f"{Refit.name}-") in (Fit.name, Retrain.name)
            if stored.cached or not whole_model:
                replay(config.logger, logs, stage.name if whole_model else fit, curve)
        if stage.name == Evaluate.name:
            curves.settle(total.curves)
        total = total.then(summary)
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / name)
    return Outcome(inputs.hashes, total, timings, from_store, config.model.identity(inputs.data.base))


def plan(config: RunConfig, store: Store, reader: Reader) -> list[PlannedStage]:
    inputs, planned = reader.inputs(config), []
    for name, key in stage_keys(config, inputs, download=False).items():
        timing = _timing_file(config, inputs, store, name)
        seconds = float(timing.read_text() or 0) if timing.exists() else None
        planned.append(PlannedStage(name, key, store.has(key), seconds))
    return planned


def stage_keys(config: RunConfig, inputs: Inputs, *, download: bool = True) -> dict[str, str]:
    """The run's stages in order, each with its key in the store."""
    if len({row.intent for row in inputs.data.base}) < 2:
        raise UserError("The training rows all have one intent, which leaves nothing to learn. Give two or more.")
    if config.selects and not inputs.data.pool:
        raise UserError(f"selection={config.selection.name} has an empty pool. Give a smaller split.size, or a pool.")
    keys: dict[str, str] = {}
    model = ""
    for stage in STAGES:
        if (depends := stage.depends_on(Plan(config, inputs, keys, model, download))) is not None:
            keys[stage.name] = Store.key(stage.name, stage.version, depends)
            model = keys[stage.name] if stage.makes_model else model
    return keys


def _timing_file(config: RunConfig, inputs: Inputs, store: Store, name: str) -> Path:
    """Where a stage's last duration is noted, for any seed to find. Retraining on a few more rows is a fit."""
    alike: dict[str, Any] = {"dataset": config.dataset.name, "rows": len(inputs.data.base), "model": config.model}
    if name == Retrain.name and config.has_budget:
        name = Fit.name
    if name == Sparsify.name:
        alike["sparsity"] = config.sparsity
    return store.root / "timings" / Store.key(name, 1, alike)
