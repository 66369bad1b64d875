"""Fine-tuning and prediction with plain transformers. They train in bf16 where nlusift does."""

import tempfile
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from datasets import Dataset

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH_SIZE = 32


def load(encoder: str, labels: Sequence[str]) -> tuple[Any, Any]:
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        encoder, id2label=dict(enumerate(labels)), label2id={label: index for index, label in enumerate(labels)}
    )
    return model.to(DEVICE), transformers.AutoTokenizer.from_pretrained(encoder)


def with_trainer(
    model: Any, tokenizer: Any, texts: list[str], labels: list[str], lr: float, epochs: int, seed: int, bf16: bool
) -> None:
    """`Trainer`, with rows of like length batched together, and each batch padded to its longest."""
    encoded = tokenizer(texts, truncation=True, max_length=128)
    rows = Dataset.from_dict({**encoded, "labels": [model.config.label2id[label] for label in labels]})
    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch,
            per_device_train_batch_size=BATCH_SIZE,
            train_sampling_strategy="group_by_length",
            learning_rate=lr,
            num_train_epochs=epochs,
            warmup_steps=0.1,
            weight_decay=0.01,
            seed=seed,
            bf16=bf16,
            use_cpu=DEVICE == "cpu",
            dataloader_pin_memory=DEVICE == "cuda",
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        transformers.Trainer(model, arguments, transformers.DataCollatorWithPadding(tokenizer), rows).train()


@torch.no_grad()
def probabilities(model: Any, tokenizer: Any, texts: list[str]) -> torch.Tensor:
    model.eval()
    order = torch.tensor([len(ids) for ids in tokenizer(texts)["input_ids"]]).argsort()
    batches = (
        tokenizer([texts[row] for row in rows], truncation=True, max_length=128, padding=True, return_tensors="pt")
        for rows in order.split(64)
    )
    return torch.cat([model(**batch.to(DEVICE)).logits.softmax(dim=1).cpu() for batch in batches])[order.argsort()]


def accuracy(model: Any, tokenizer: Any, texts: list[str], labels: list[str]) -> float:
    guesses = probabilities(model, tokenizer, texts).argmax(dim=1).tolist()
    return sum(model.config.id2label[guess] == label for guess, label in zip(guesses, labels, strict=True)) / len(texts)
