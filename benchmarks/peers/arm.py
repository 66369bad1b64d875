"""python -m benchmarks.peers.arm DATA ENCODER LR EPOCHS N BF16 ARM SEED: one arm of a selection experiment."""

import json
import random
import sys
from pathlib import Path
from typing import Any

import polars as pl
import transformers

from benchmarks.peers import hugging_face


def run(data: dict[str, Any], encoder: str, lr: float, epochs: int, n: int, bf16: bool, arm: str, seed: int) -> float:
    (texts, labels), pool = data["base"], data["pool"]

    def train(picks: list[int]) -> tuple[Any, Any]:
        transformers.set_seed(seed)
        model = hugging_face.load(encoder, sorted(set(labels)))
        more_texts, more_labels = ([column[row] for row in picks] for column in pool)
        hugging_face.with_trainer(*model, texts + more_texts, labels + more_labels, lr, epochs, seed, bf16)
        return model

    if arm == "none":
        picks = []
    elif arm == "random":
        picks = random.Random(seed).sample(range(len(pool[0])), n)
    elif arm == "margin":
        best, second = hugging_face.probabilities(*train([]), pool[0]).topk(2).values.T
        picks = (best - second).argsort()[:n].tolist()
    else:
        from benchmarks.peers import captum_layer, incremental_greedy

        scores = captum_layer.word_scores(*train([]), *data["valid"])
        given = pl.DataFrame(
            [(*pair, float(score)) for pair, score in scores.items()], ["word", "label", "score"], orient="row"
        )
        rows = pl.DataFrame({"text": [text.lower() for text in pool[0]], "intent": pool[1]})
        picks = incremental_greedy.pick(rows, given, n, diverse=arm == "diversity")
    return hugging_face.accuracy(*train(picks), *data["test"])


if __name__ == "__main__":
    source, name, rate, passes, budget, mixed, strategy, number = sys.argv[1:]
    score = run(
        json.loads(Path(source).read_bytes()),
        name,
        float(rate),
        int(passes),
        int(budget),
        mixed == "True",
        strategy,
        int(number),
    )
    Path(source).with_name(f"{strategy}-{number}.score").write_text(str(score))
