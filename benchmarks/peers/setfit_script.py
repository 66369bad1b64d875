"""SetFit as its paper trains it: 20 pairs of each kind a row, one epoch, batches of 16, a rate of 2e-5.

It runs in an environment of its own, so it imports nothing of ours. Its default of all possible pairs would be 400,000
or more on these corpora. Both its default head and a less regularised one are scored, and the better counts.
"""

import json
import sys
import tempfile
from pathlib import Path

import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.linear_model import LogisticRegression


def main(encoder: str, rows: str, iterations: str, out: str) -> None:
    train, test = json.loads(Path(rows).read_bytes())
    model = SetFitModel.from_pretrained(encoder)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch, num_iterations=int(iterations), save_strategy="no", report_to="none", show_progress_bar=False
        )
        trainer = Trainer(model, arguments, train_dataset=Dataset.from_dict(train))
        # Its own switch for mixed precision is for GPUs, and ours trains in bf16 where the CPU has it.
        with torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")), cache_enabled=False):
            trainer.train_embeddings(train["text"], train["label"], args=arguments)
    known, asked = (model.encode(part["text"]) for part in (train, test))
    heads = {"default": model.model_head, "C=100": LogisticRegression(C=100, max_iter=1000)}
    scores = {name: head.fit(known, train["label"]).score(asked, test["label"]) for name, head in heads.items()}
    Path(out).write_text(json.dumps(scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
