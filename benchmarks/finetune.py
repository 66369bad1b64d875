"""One pass of DistilBERT over a base set, from texts and a loaded model to trained weights."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.harness import ACCURACY_SLACK, Race, Result, isolated, races, same_allocator, sized
from benchmarks.inputs import configured, labelled
from benchmarks.peers import hugging_face
from nlusift.data.splits import Split, partition
from nlusift.data.utterance import Utterance
from nlusift.models.hub import locate
from nlusift.models.runtime import uses_bf16
from nlusift.models.settings import RuntimeSettings
from nlusift.training.fit import fit

ROWS = {"cpu": {"snips": 1280, "agnews_subset": 640}, "cuda": {"snips": 8192, "agnews_subset": 8192}}
SEEDS = range(3)
SCORED = 1000


def measure(scratch: Path) -> Result:
    rows = []
    for dataset, size in ROWS[hugging_face.DEVICE].items():
        line = f"dataset={dataset} model=distilbert model.epochs=1 split.size={sized(size)}"
        with same_allocator():
            found = [[isolated(side, line, seed) for side in (_ours, _peer)] for seed in SEEDS[: sized(len(SEEDS))]]
        (seconds, accuracy), (peer_seconds, peer_accuracy) = np.mean(found, axis=0)
        answers, agree = f"accuracy {accuracy:.1%} and {peer_accuracy:.1%}", accuracy >= peer_accuracy - ACCURACY_SLACK
        rows.append(Race(f"{dataset}, {sized(size):,} rows", "Trainer", seconds, peer_seconds, answers, agree))
    return races("Fine-tuning DistilBERT", rows)


def _ours(line: str, seed: int) -> tuple[float, float]:
    config, data = configured(f"{line} seed={seed}")
    torch.manual_seed(seed)
    network = config.model.build(data.base)
    torch.zeros(1, device=hugging_face.DEVICE)  # a GPU's start-up, which the peer has behind it too
    start = time.perf_counter()
    fit(lambda: network, data.base, [], config.model, seed, runtime=config.runtime)
    seconds = _since(start)
    return seconds, hugging_face.accuracy(network.hf_model, network.tokenizer.hf_tokenizer, *labelled(_scored(data)))


def _peer(line: str, seed: int) -> tuple[float, float]:
    config, data = configured(f"{line} seed={seed}")
    texts, labels = labelled(data.base)
    torch.manual_seed(seed)
    model = hugging_face.load(str(locate(config.model.encoder)), sorted(set(labels)))
    hugging_face.transformers.Trainer  # noqa: B018 (a lazy import, which is no part of the work)
    start = time.perf_counter()
    hugging_face.with_trainer(*model, texts, labels, config.model.lr, 1, seed, _in_bf16())
    return _since(start), hugging_face.accuracy(*model, *labelled(_scored(data)))


def _since(start: float) -> float:
    torch.get_device_module(hugging_face.DEVICE).synchronize()
    return time.perf_counter() - start


def _in_bf16() -> bool:
    return uses_bf16(RuntimeSettings(), torch.device(hugging_face.DEVICE), wide=True)


def _scored(data: Split) -> Sequence[Utterance]:
    return data.valid if len(data.valid) <= sized(SCORED) else partition(data.valid, sized(SCORED), seed=0)[0]
