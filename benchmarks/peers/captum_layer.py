"""Word scores from Captum's `LayerIntegratedGradients`, an utterance and a class at a time."""

from collections import defaultdict
from typing import Any

import torch
from captum.attr import LayerIntegratedGradients

from benchmarks.peers.hugging_face import DEVICE, probabilities


def word_scores(
    model: Any, tokenizer: Any, texts: list[str], labels: list[str], steps: int = 50
) -> dict[tuple[str, str], float]:
    """Eq. 1 over the misclassified texts. Words are what stands between spaces. 50 steps is Captum's default."""
    method = LayerIntegratedGradients(lambda ids: model(ids).logits, model.get_input_embeddings())
    scores: dict[tuple[str, str], float] = defaultdict(float)
    guesses = probabilities(model, tokenizer, texts).argmax(dim=1).tolist()
    for text, label, guess in zip(texts, labels, guesses, strict=True):
        if (true := model.config.label2id[label]) == guess:
            continue
        words = text.lower().split()
        encoded = tokenizer(words, is_split_into_words=True, return_tensors="pt").to(DEVICE)
        ids, owners = encoded["input_ids"], encoded.word_ids()
        baseline = ids.clone()
        baseline[0, 1:-1] = tokenizer.pad_token_id
        toward_true, toward_guess = (
            method.attribute(ids, baseline, target, n_steps=steps)[0].sum(dim=1) for target in (true, guess)
        )
        for position, word in enumerate(words):
            subwords = torch.tensor([owner == position for owner in owners], device=DEVICE)
            scores[word, label] += max(0, -toward_true[subwords].mean().item())
            scores[word, label] += max(0, toward_guess[subwords].mean().item())
    return dict(scores)
