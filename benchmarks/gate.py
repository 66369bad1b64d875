"""How often the gate fails a model that differs only by seed, and catches an intent that loses 30 points."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchmarks.harness import Result
from nlusift.config.resources import EXPERIMENTS
from nlusift.data.corpora.benchmarks import BenchmarkSettings
from nlusift.data.corpora.intents import IntentCorpusSettings
from nlusift.data.corpora.massive import MassiveSettings
from nlusift.data.utterance import fingerprint
from nlusift.metrics.gate import JUDGED_LOSS, judge
from nlusift.report.document import Line, Table
from nlusift.runs.packed import PACK_FILE, read_pack

MAX_DROP = 0.02
CORPORA = [
    *(BenchmarkSettings.parse({"name": name}) for name in ("atis", "snips")),
    MassiveSettings(),
    *(IntentCorpusSettings.parse({"name": name}) for name in ("banking77", "clinc150", "hwu64")),
]

Right = NDArray[np.bool_]


def measure(scratch: Path) -> Result:
    lines = []
    for corpus in CORPORA:
        test = corpus.load().tests["test"]
        pairs = [pair for seeds in _published(fingerprint(test)) for pair in itertools.permutations(seeds, 2)]
        if pairs:
            lines.append(Line([corpus.name, *_rates([row.intent or "" for row in test], pairs)]))
    header = ["corpus", "pairs", "false alarms", "caught", "caught, of intents with enough rows"]
    return Result(Table("The gate, on pairs of seeds", header, lines))


def _published(test_hash: str) -> list[list[Right]]:
    """The baselines on this test set: for each model and training set, which rows each seed got right."""
    seeds: dict[tuple[str, ...], dict[int, Right]] = defaultdict(dict)
    for pack in sorted(EXPERIMENTS.glob(f"*/results/cpu/{PACK_FILE}")):
        for found in read_pack(pack.parent).values():
            record = found.record
            if found.counts is not None and record.cell.arm == "none" and record.data_hashes.get("test") == test_hash:
                right = found.counts.filter(pl.col("test_set") == "test")["intent_right"].to_numpy().astype(bool)
                seeds[str(sorted(record.config["model"].items())), record.data_hashes["base"]][record.seed] = right
    # A model that has nothing random in it would only flatter the gate.
    return [list(own.values()) for own in seeds.values() if len({right.tobytes() for right in own.values()}) > 1]


def _rates(intents: Sequence[str], pairs: Sequence[tuple[Right, Right]]) -> list[str]:
    draw, names = np.random.default_rng(0), np.array(intents)
    alarms, caught, judged = [], [], []
    for old, new in pairs:
        before = judge(intents, old.tolist(), new.tolist(), MAX_DROP)
        victim = draw.choice([name for name, own in before.intents.items() if own.new_right >= JUDGED_LOSS * own.rows])
        lost = math.ceil(round(JUDGED_LOSS * before.intents[victim].rows, 6))
        harmed = new.copy()
        harmed[draw.choice(np.flatnonzero((names == victim) & new), lost, replace=False)] = False
        after = judge(intents, old.tolist(), harmed.tolist(), MAX_DROP)
        alarms.append(before.failed)
        caught.append(victim in (*after.worse, *after.emptied))
        if victim not in before.too_few:
            judged.append(caught[-1])
    return [str(len(pairs)), f"{np.mean(alarms):.1%}", f"{np.mean(caught):.0%}", f"{sum(judged)} of {len(judged)}"]
