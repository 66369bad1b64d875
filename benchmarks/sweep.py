"""A selection experiment from an empty store to its table. Both sides run a job on each core."""

import itertools
import json
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import joblib
import polars as pl

from benchmarks.harness import ACCURACY_SLACK, ALLOCATOR, Race, Result, isolated, nlusift, python, races, sized
from benchmarks.inputs import configured, labelled
from nlusift.models.hub import locate

ARMS, SEEDS, PICKS = ("none", "random", "greedy", "diversity", "margin"), ("0", "1", "2")[: sized(3)], 82
LINE = "dataset=snips model=bert_tiny model.epochs=4 split.size=2048"


def measure(scratch: Path) -> Result:
    sweep = [f"selection={','.join(ARMS)}", f"seed={','.join(SEEDS)}", f"selection.n={PICKS}", "launcher=joblib"]
    ours = nlusift("run", "-m", *LINE.split(), *sweep, "tracking=none", f"store={scratch}/store", f"out={scratch}/out")
    summary = pl.read_csv(scratch / "out" / "summary.csv")
    accuracy = statistics.fmean(summary.filter(metric="intent_acc", test_set="test")["mean"])

    for seed in SEEDS:
        config, data = configured(f"{LINE} seed={seed}")
        parts = {"base": data.base, "pool": data.pool, "valid": data.valid, "test": data.tests["test"]}
        (scratch / f"{seed}.json").write_text(json.dumps({name: labelled(rows) for name, rows in parts.items()}))
    settings = locate(config.model.encoder), config.model.lr, config.model.epochs, PICKS, isolated(_in_bf16)

    def script(job: tuple[str, str]) -> None:
        python("-m", "benchmarks.peers.arm", scratch / f"{job[1]}.json", *settings, *job)

    start = time.perf_counter()
    with mock.patch.dict(os.environ, ALLOCATOR, OMP_NUM_THREADS="1"), ThreadPoolExecutor(joblib.cpu_count()) as cores:
        list(cores.map(script, itertools.product(ARMS, SEEDS)))
    seconds = time.perf_counter() - start
    peers = statistics.fmean(float(path.read_text()) for path in scratch.glob("*.score"))
    work, answers = (
        f"5 arms × {len(SEEDS)} seeds, bert_tiny on 2,048 Snips rows",
        f"mean accuracy {accuracy:.1%} and {peers:.1%}",
    )
    return races(
        "A sweep", [Race(work, "a script a job", ours.seconds, seconds, answers, accuracy > peers - ACCURACY_SLACK)]
    )


def _in_bf16() -> bool:
    """Whether nlusift trains this model in mixed precision here."""
    import torch

    from benchmarks.peers.hugging_face import DEVICE
    from nlusift.models.runtime import uses_bf16

    config, data = configured(LINE)
    return uses_bf16(config.runtime, torch.device(DEVICE), wide=config.model.build(data.base).wide)
