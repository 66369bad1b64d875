"""From a fine-tuned model and the validation rows that it gets wrong to word scores."""

import time
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from benchmarks.harness import Race, Result, isolated, races
from benchmarks.inputs import configured, labelled, plain, trained
from benchmarks.peers import captum_layer, hugging_face
from nlusift.attribution.integrated_gradients import attribute
from nlusift.attribution.settings import AttributionSettings
from nlusift.attribution.word_scores import WordScores, word_scores
from nlusift.data.utterance import Utterance
from nlusift.models.checkpoint import load

RUNS = {
    "Snips, DistilBERT": "dataset=snips model=distilbert split=base",
    "MASSIVE, bert_tiny": "dataset=massive model=bert_tiny",
}


def measure(scratch: Path) -> Result:
    rows = []
    for number, (name, line) in enumerate(RUNS.items()):
        folder = trained(line, scratch / str(number)) / "model"
        errors = isolated(_errors, folder, plain(configured(line)[1].valid))
        seconds, ours = isolated(_ours, folder, errors)
        peer_seconds, peers = isolated(_peer, folder, errors, 50)
        _, reference = isolated(_peer, folder, errors, 128)
        gap, peer_gap = (_gap(scores, reference) for scores in (ours, peers))
        answers = f"at worst {gap:.1%} and {peer_gap:.1%} from 128 steps"
        rows.append(Race(f"{name}, {len(errors)} errors", "Captum", seconds, peer_seconds, "2×", answers, gap <= 0.03))
    return races("Attribution", rows)


def _errors(folder: Path, rows: Sequence[Utterance]) -> list[Utterance]:
    model = load(folder)
    guesses = model.predict([row.text for row in rows])
    return [row for row, guess in zip(rows, guesses, strict=True) if guess.intent != row.intent in model.classes]


def _ours(folder: Path, rows: Sequence[Utterance]) -> tuple[float, WordScores]:
    model = load(folder)
    start = time.perf_counter()
    scores = word_scores(attribute(model, rows, AttributionSettings()))
    return time.perf_counter() - start, scores


def _peer(folder: Path, rows: Sequence[Utterance], steps: int) -> tuple[float, WordScores]:
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).to(hugging_face.DEVICE)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    start = time.perf_counter()
    with torch.autocast(hugging_face.DEVICE, torch.bfloat16, enabled=hugging_face.DEVICE == "cuda" and steps < 128):
        scores = captum_layer.word_scores(model, tokenizer, *labelled(rows), steps)
    return time.perf_counter() - start, scores


def _gap(scores: WordScores, reference: WordScores) -> float:
    """The worst error of any word score, as a share of the highest score of its class."""
    highest = {label: score for (_, label), score in sorted(reference.items(), key=lambda item: item[1])}
    return max(
        abs(scores.get(pair, 0) - score) / highest[pair[1]] for pair, score in reference.items() if highest[pair[1]]
    )
