"""One pass of DistilBERT over a base set, from texts and a loaded model to trained weights."""

import time
from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks.harness import Race, Result, isolated, races
from benchmarks.inputs import configured, labelled
from benchmarks.peers import hugging_face
from nlusift.data.splits import Split, partition
from nlusift.data.utterance import Utterance
from nlusift.models.pretrained import locate
from nlusift.models.runtime import uses_bf16
from nlusift.models.settings import RuntimeSettings
from nlusift.training.fit import fit

ROWS = {"cpu": {"snips": 1280, "agnews_subset": 640}, "cuda": {"snips": 8192, "agnews_subset": 8192}}
PEERS = {"padded_to_50": ("JointBERT's recipe", "4×"), "with_trainer": ("Trainer", "1.5×, aiming at 2×")}


def measure(scratch: Path) -> Result:
    rows = []
    for dataset, size in ROWS[hugging_face.DEVICE].items():
        line = f"dataset={dataset} model=distilbert model.epochs=1 split.size={size}"
        seconds, accuracy, share = isolated(_ours, line)
        work = f"{dataset}, {size:,} rows, at {share:.0%} of the matrix-product rate"
        for name in PEERS if dataset == "snips" else ["with_trainer"]:
            peer_seconds, peer_accuracy = isolated(_peer, line, name)
            answers, agree = f"accuracy {accuracy:.1%} and {peer_accuracy:.1%}", accuracy > peer_accuracy - 0.05
            rows.append(Race(work, PEERS[name][0], seconds, peer_seconds, PEERS[name][1], answers, agree))
    return races("Fine-tuning DistilBERT", rows)


def _ours(line: str) -> tuple[float, float, float]:
    config, data = configured(line)
    torch.manual_seed(0)
    network = config.model.build(data.base)
    torch.zeros(1, device=hugging_face.DEVICE)  # a GPU's start-up, which the peer has behind it too
    start = time.perf_counter()
    fit(lambda: network, data.base, [], config.model, 0, runtime=config.runtime)
    seconds = _since(start)
    # The hf_model forward pass scores our weights, too.
    accuracy = hugging_face.accuracy(network.hf_model, network.tokenizer.hf_tokenizer, *labelled(_scored(data)))
    subwords = sum(len(row.ids) for row in network.encode([row.text for row in data.base]))
    size, layers = network.hf_model.config.dim, network.hf_model.config.n_layers
    # A layer has 12 size² weights, of which the last uses its keys' and values' alone for all but the first subwords.
    operations = 6 * size**2 * (subwords * (12 * (layers - 1) + 2) + len(data.base) * 11)
    return seconds, accuracy, operations / seconds / _matrix_product_rate(network.device)


def _peer(line: str, name: str) -> tuple[float, float]:
    config, data = configured(line)
    texts, labels = labelled(data.base)
    torch.manual_seed(0)
    model = hugging_face.load(str(locate(config.model.encoder)), sorted(set(labels)))
    hugging_face.transformers.Trainer  # noqa: B018 (a lazy import, which is no part of the work)
    start = time.perf_counter()
    getattr(hugging_face, name)(*model, texts, labels, config.model.lr, 1, 0, _in_bf16())
    return _since(start), hugging_face.accuracy(*model, *labelled(_scored(data)))


def _since(start: float) -> float:
    torch.get_device_module(hugging_face.DEVICE).synchronize()
    return time.perf_counter() - start


def _in_bf16() -> bool:
    return uses_bf16(RuntimeSettings(), torch.device(hugging_face.DEVICE), wide=True)


def _scored(data: Split) -> Sequence[Utterance]:
    return partition(data.valid, 300, seed=0)[0]


def _matrix_product_rate(device: torch.device) -> float:
    """Operations a second in the quickest of many products of two 2,048 × 2,048 matrices."""
    from torch.utils.benchmark import Timer

    matrix = torch.randn(2048, 2048, device=device, dtype=torch.bfloat16 if _in_bf16() else torch.float32)
    timer = Timer("matrix @ matrix", globals={"matrix": matrix}, num_threads=torch.get_num_threads())
    return 2 * 2048**3 / min(timer.blocked_autorange(min_run_time=5).times)
