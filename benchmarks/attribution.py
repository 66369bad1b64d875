"""From a fine-tuned model and the validation rows that it gets wrong to word scores."""

import time
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from benchmarks.harness import Race, Result, isolated, races, same_allocator, sized
from benchmarks.inputs import configured, labelled, plain, trained
from benchmarks.peers import captum_layer, hugging_face
from nlusift.attribution.integrated_gradients import attribute
from nlusift.attribution.settings import AttributionSettings
from nlusift.attribution.word_scores import WordScores, word_scores
from nlusift.data.utterance import Utterance
from nlusift.models.checkpoint import load

MODELS = {"DistilBERT": "model=distilbert model.epochs=1", "bert_tiny": "model=bert_tiny"}
ERRORS, CHECKED = 300, 50


def measure(scratch: Path) -> Result:
    rows = []
    for name, model in MODELS.items():
        line = f"dataset=massive split.size={sized(5000)} {model}"
        folder = trained(line, scratch / name) / "model"
        errors = isolated(_errors, folder, plain(configured(line)[1].valid)[: sized(2000)])[: sized(ERRORS)]
        few = errors[: sized(CHECKED)]
        with same_allocator():
            seconds, peer_seconds = isolated(_ours, folder, errors)[0], isolated(_peer, folder, errors, 50)[0]
            _, reference = isolated(_peer, folder, few, 128)
            gap = _gap(isolated(_ours, folder, few)[1], reference)
            peer_gap = _gap(isolated(_peer, folder, few, 50)[1], reference)
        answers = f"at worst {gap:.1%} and {peer_gap:.1%} from 128 steps"
        rows.append(
            Race(f"MASSIVE, {name}, {len(errors)} errors", "Captum", seconds, peer_seconds, answers, gap <= 0.03)
        )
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
