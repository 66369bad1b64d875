"""python -m benchmarks.peers.pipeline MODEL INPUT OUT: label a JSONL file with a batched `pipeline`."""

import json
import sys
from pathlib import Path

import torch
import transformers

if __name__ == "__main__":
    model, source, out = sys.argv[1:]
    texts = [json.loads(line)["text"] for line in Path(source).read_text("utf-8").splitlines()]
    dtype = torch.bfloat16 if torch.cuda.is_available() else torch.float32
    answers = transformers.pipeline("text-classification", model, dtype=dtype)(texts, batch_size=64, truncation=True)
    with Path(out).open("w", encoding="utf-8") as file:
        for text, answer in zip(texts, answers, strict=True):
            print(json.dumps({"text": text, "intent": answer["label"], "confidence": answer["score"]}), file=file)
