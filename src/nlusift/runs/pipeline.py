"""A run as a chain of cached stages: fit → attribute → select → fit → sparsify → evaluate.

A stage's key is made of its settings and its inputs' keys, so the whole chain is known before any of it runs, and a
run that is all in the store never imports torch. The stages' work is in `stages`.
"""

import importlib
import json
import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xxhash

from nlusift.data.corpus import TRAFFIC
from nlusift.data.splits import Split
from nlusift.errors import UserError
from nlusift.runs.config import RunConfig
from nlusift.runs.inputs import Inputs, Reader
from nlusift.runs.provenance import made_by
from nlusift.runs.store import Store

log = logging.getLogger(__name__)

VERSIONS = {"fit": 2, "mine": 1, "attribute": 2, "select": 2, "retrain": 1, "sparsify": 1, "evaluate": 1}
"""Raise a stage's number when its code changes its result."""

SUMMARY_FILE = "summary.json"
"""What a stage adds to the record: its `curves`, and any fields of `Outcome`."""


@dataclass(frozen=True)
class Chain:
    """What a stage works from."""

    config: RunConfig
    data: Split
    store: Store
    keys: dict[str, str]
    """The chain's stages in order, by name."""
    done: dict[str, Path] = field(default_factory=dict)


@dataclass
class Outcome:
    data_hashes: dict[str, str]
    timings: dict[str, float] = field(default_factory=dict)
    metrics: dict[str, dict[str, float]] = field(default_factory=dict)
    valid_metrics: dict[str, float] = field(default_factory=dict)
    useful_vocab: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    hardware: dict[str, Any] = field(default_factory=dict)
    """With `versions`, of the process that computed the last stage, which need not be this one."""


@dataclass(frozen=True)
class PlannedStage:
    name: str
    key: str
    cached: bool
    seconds: float | None
    """What a stage with the same settings took, on any seed."""


def execute(
    config: RunConfig, store: Store, folder: Path, reader: Reader, on_epoch: Callable[[str, dict[str, float]], None]
) -> Outcome:
    """Run the stages that the store lacks, and gather all their files in `folder`."""
    inputs = reader.inputs(config)
    chain = _chain(config, inputs, store)
    outcome = Outcome(inputs.hashes, details={"rows": inputs.sizes}, notes=list(inputs.notes))
    files: dict[str, Path] = {}
    for name, key in chain.keys.items():

        def compute(out: Path, scratch: Path, name: str = name) -> None:
            log.info("%s, %s, seed %d: %s", config.dataset.name, config.model.label, config.seed, name)
            summary = getattr(importlib.import_module("nlusift.runs.stages"), name)(chain, out, scratch)
            (out / SUMMARY_FILE).write_text(json.dumps(summary | made_by(config.runtime)), encoding="utf-8")

        stage = store.stage(key, compute)
        chain.done[name], outcome.timings[name] = stage.path, round(stage.seconds, 3)
        if not stage.cached:
            _timing_file(chain, name).parent.mkdir(exist_ok=True)
            _timing_file(chain, name).write_text(str(stage.seconds))
        files |= {path.name: path for path in stage.path.iterdir()}
        summary = json.loads(files.pop(SUMMARY_FILE).read_bytes())
        for fit, curve in summary.pop("curves", {}).items():
            for epoch in curve:
                on_epoch(fit, epoch)
        outcome.details |= summary.pop("details", {})
        outcome.notes += summary.pop("notes", ())
        vars(outcome).update(summary)
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / name)
    return outcome


def plan(config: RunConfig, store: Store, reader: Reader) -> list[PlannedStage]:
    chain = _chain(config, reader.inputs(config), store)
    timings = {name: _timing_file(chain, name) for name in chain.keys}
    return [
        PlannedStage(
            name, key, store.has(key), float(timings[name].read_text() or 0) if timings[name].exists() else None
        )
        for name, key in chain.keys.items()
    ]


def _chain(config: RunConfig, inputs: Inputs, store: Store) -> Chain:
    if len({row.intent for row in inputs.data.base}) < 2:
        raise UserError("The training rows all have one intent, which leaves nothing to learn. Give two or more.")
    if config.selects and not inputs.data.pool:
        raise UserError(f"selection={config.selection.name} has an empty pool. Give a smaller split.size, or a pool.")
    return Chain(config, inputs.data, store, _keys(config, inputs))


def _keys(config: RunConfig, rows: Inputs) -> dict[str, str]:
    """No key before `evaluate` knows of a test set, so test labels can steer nothing."""
    keys: dict[str, str] = {}
    hashes = rows.hashes

    def add(name: str, **inputs: Any) -> str:
        keys[name] = Store.key(name, VERSIONS[name], inputs)
        return keys[name]

    weights = {path.name: xxhash.xxh3_128_hexdigest(path.read_bytes()) for path in config.model.weight_files}
    training = {"model": config.model, "weights": weights, "precision": config.runtime.precision, "seed": config.seed}
    model = add("fit", train=hashes["base"], valid=hashes["valid"], **training)
    if config.selects:
        pool = rows.whole_hashes["pool"]
        if config.dataset.pool_name == TRAFFIC:
            pool = add("mine", model=model, rows=pool)
        scores = None
        if config.selection.needs_scores:
            scores = add("attribute", model=model, settings=config.attribution, rows=hashes.get("explained"))
        picks = add("select", model=model, pool=pool, scores=scores, settings=config.selection, n=config.budget)
        model = add("retrain", picks=picks)
    if config.sparsity.name != "none":
        model = add("sparsify", model=model, settings=config.sparsity)
    tests = {name: rows.whole_hashes[name] for name in rows.data.tests}
    add("evaluate", model=model, tests=tests, traffic=config.dataset.pool_name == TRAFFIC)
    return keys


def _timing_file(chain: Chain, name: str) -> Path:
    """Where a stage's last duration is noted, for any seed to find. Retraining on a few more rows is a fit."""
    config = chain.config
    alike: dict[str, Any] = {"dataset": config.dataset.name, "rows": len(chain.data.base), "model": config.model}
    if name == "retrain" and config.has_budget:
        name = "fit"
    alike |= {"sparsity": config.sparsity} if name == "sparsify" else {}
    return chain.store.root / "timings" / Store.key(name, 1, alike)
