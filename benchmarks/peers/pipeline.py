"""python -m benchmarks.peers.pipeline MODEL INPUT OUT: label a JSONL file with a `pipeline`, sorted by length."""

import json
import sys
from pathlib import Path

import torch
import transformers

if __name__ == "__main__":
    model, source, out = sys.argv[1:]
    texts = [json.loads(line)["text"] for line in Path(source).read_text("utf-8").splitlines()]
    dtype = torch.bfloat16 if torch.cuda.is_available() else torch.float32
    classify = transformers.pipeline("text-classification", model, dtype=dtype)
    widths = [len(ids) for ids in classify.tokenizer(texts)["input_ids"]]
    order = sorted(range(len(texts)), key=widths.__getitem__)
    found = classify([texts[row] for row in order], batch_size=64, truncation=True)
    answers = dict(zip(order, found, strict=True))
    with Path(out).open("w", encoding="utf-8") as file:
        for row, text in enumerate(texts):
            answer = answers[row]
            print(json.dumps({"text": text, "intent": answer["label"], "confidence": answer["score"]}), file=file)
