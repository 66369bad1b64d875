"""Fine-tuning and prediction with hf_model transformers. They train in bf16 where nlusift does."""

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
    """`Trainer`, with each batch padded to its longest row."""
    encoded = tokenizer(texts, truncation=True, max_length=128)
    rows = Dataset.from_dict({**encoded, "labels": [model.config.label2id[label] for label in labels]})
    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch,
            per_device_train_batch_size=BATCH_SIZE,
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


def padded_to_50(
    model: Any, tokenizer: Any, texts: list[str], labels: list[str], lr: float, epochs: int, seed: int, bf16: bool
) -> None:
    """The JointBERT recipe: every row padded to 50 subwords, AdamW, clipping and a linear schedule."""
    encoded = tokenizer(texts, truncation=True, max_length=50, padding="max_length", return_tensors="pt")
    targets = torch.tensor([model.config.label2id[label] for label in labels])
    rows = torch.utils.data.TensorDataset(encoded["input_ids"], encoded["attention_mask"], targets)
    loader = torch.utils.data.DataLoader(rows, BATCH_SIZE, shuffle=True, generator=torch.Generator().manual_seed(seed))
    optimiser = torch.optim.AdamW(model.parameters(), lr)
    steps = epochs * len(loader)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    model.train()
    for _ in range(epochs):
        for batch in loader:
            ids, mask, gold = (tensor.to(DEVICE) for tensor in batch)
            with torch.autocast(DEVICE, torch.bfloat16, enabled=bf16):
                loss = model(ids, attention_mask=mask, labels=gold).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()


@torch.no_grad()
def probabilities(model: Any, tokenizer: Any, texts: list[str]) -> torch.Tensor:
    model.eval()
    batches = (
        tokenizer(texts[start : start + 64], truncation=True, max_length=128, padding=True, return_tensors="pt")
        for start in range(0, len(texts), 64)
    )
    return torch.cat([model(**batch.to(DEVICE)).logits.softmax(dim=1).cpu() for batch in batches])


def accuracy(model: Any, tokenizer: Any, texts: list[str], labels: list[str]) -> float:
    guesses = probabilities(model, tokenizer, texts).argmax(dim=1).tolist()
    return sum(model.config.id2label[guess] == label for guess, label in zip(guesses, labels, strict=True)) / len(texts)
