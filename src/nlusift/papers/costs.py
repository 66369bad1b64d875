"""What a stage took in the published runs, for `dry_run=true` to go by where this machine has not timed one."""

import functools
import shutil
import statistics

from nlusift.config.resources import EXPERIMENTS
from nlusift.runs.config import RunConfig
from nlusift.runs.packed import PACK_FILE, read_pack
from nlusift.runs.record import Record


def published_seconds(config: RunConfig, stage: str) -> float | None:
    """The median over the runs with this corpus, model and base set, on a GPU if this one would have one."""
    on_gpu = config.runtime.device != "cpu" and shutil.which("nvidia-smi") is not None
    if stage == "retrain" and config.has_budget:  # a few more rows cost what the first fit did
        stage = "fit"
    cell, model = config.cell, config.model.model_dump(mode="json")
    seconds = [
        record.timings[stage]
        for record in _records()
        if stage in record.timings
        and (record.cell.dataset, record.cell.model) == (cell.dataset, cell.model)
        and (stage not in ("select", "retrain", "sparsify") or record.cell.arm == cell.arm)
        and ("gpu" in record.hardware) == on_gpu
        and all(model.get(key, value) == value for key, value in record.config["model"].items())
        and record.config["dataset"].get("shots") == getattr(config.dataset, "shots", None)
        and (record.config["split"]["name"], record.config["split"]["size"]) == (config.split.name, config.split.size)
    ]
    return statistics.median(seconds) if seconds else None


@functools.cache
def _records() -> list[Record]:
    packs = sorted(EXPERIMENTS.glob(f"*/results/*/{PACK_FILE}"))
    return [result.record for path in packs for result in read_pack(path.parent).values()]
