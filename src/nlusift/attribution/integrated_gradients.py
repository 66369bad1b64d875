"""Integrated Gradients of class logits on the word embeddings, through Captum."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from nlusift.attribution.settings import AttributionSettings
from nlusift.data.attributed import Attributed, AttributedWord
from nlusift.data.utterance import Utterance
from nlusift.models.batch import Batch, inference_batches
from nlusift.models.encoding import Encoded
from nlusift.models.network import Network
from nlusift.models.progress import progress_bar

log = logging.getLogger(__name__)

Path = tuple[Encoded, Sequence[int]]
"""A text, and the classes to attribute to it. All the paths of one call have as many."""


class Integral(NamedTuple):
    scores: list[list[float]]  # [classes, pieces]
    error: float
    steps: int


def attribute(network: Network, rows: Sequence[Utterance], settings: AttributionSettings) -> list[Attributed]:
    """Attribute the rows' true and predicted classes to their words. A class that the network lacks is left out."""
    classes = {name: index for index, name in enumerate(network.classes)}
    gold = [classes.get(row.label(network.target) or "") for row in rows]
    if unknown := gold.count(None):
        log.warning("%d of %d rows cannot be explained: the model lacks their %s.", unknown, len(rows), network.target)
    predicted = network.class_probabilities([row.text for row in rows]).argmax(axis=1).tolist()
    wanted = [
        (row, true, guess)
        for row, (true, guess) in enumerate(zip(gold, predicted, strict=True))
        if true is not None and (true != guess or settings.rows == "all")
    ]
    if not wanted:
        return []
    encoded = network.encode([rows[row].text for row, _, _ in wanted])
    integrals = integrate(network, [(text, both) for text, (_, *both) in zip(encoded, wanted, strict=True)], settings)
    attributed = []
    for text, (row, true, guess), integral in zip(encoded, wanted, integrals, strict=True):
        by_word = (_word_scores(text, scores, settings) for scores in integral.scores)
        words = tuple(AttributedWord(*span, *pair) for span, *pair in zip(text.spans, *by_word, strict=True))
        names = network.classes[true], network.classes[guess]
        attributed.append(Attributed(row, text.text, *names, words, integral.error, integral.steps))
    return attributed


def integrate(network: Network, paths: Sequence[Path], settings: AttributionSettings) -> list[Integral]:
    """For each text: its pieces' attributions to each class, their worst completeness error, and the steps taken."""
    network.eval()
    results: dict[int, Integral] = {}
    pending, steps = list(range(len(paths))), settings.steps
    # cuDNN refuses an LSTM's backward pass in eval mode.
    with torch.backends.cudnn.flags(enabled=False), progress_bar(len(paths), "attribute", "row") as bar:
        while pending:
            batches = inference_batches([paths[i][0] for i in pending], network.batch_pieces // steps)
            for indices in [[pending[position] for position in batch] for batch in batches]:
                scores, errors = _integrate_batch(network, [paths[i] for i in indices], steps)
                for i, piece_scores, error in zip(indices, scores.tolist(), errors.tolist(), strict=True):
                    if error <= settings.tolerance or steps == settings.max_steps:
                        results[i] = Integral(piece_scores, error, steps)
                        bar.update()
            pending, steps = [i for i in pending if i not in results], min(2 * steps, settings.max_steps)
    return [results[i] for i in range(len(paths))]


def _integrate_batch(network: Network, paths: Sequence[Path], steps: int) -> tuple[Tensor, Tensor]:
    rows = [row for row, _ in paths]
    targets = torch.tensor([classes for _, classes in paths], device=network.device)  # [rows, classes a row]

    def logits(embedded: Tensor) -> Tensor:  # [copies of the rows, pieces, size] -> [copies, classes a row]
        layout = Batch.pack(rows[:1] * len(embedded), tagged=False).to(network.device)
        return network.class_logits(embedded.flatten(0, 1), layout).gather(
            1, targets.repeat(len(embedded) // len(rows), 1)
        )

    def gradients(inputs: tuple[Tensor, ...], **_: object) -> tuple[Tensor, ...]:
        """Captum is given the input once for each class, and all the classes share one forward pass."""
        with torch.enable_grad():
            totals = logits(inputs[0]).sum(dim=0)
            return tuple(torch.autograd.grad(total, inputs[0], retain_graph=True)[0] for total in totals)

    with torch.no_grad():
        inputs = network.table(torch.tensor([row.ids for row in rows], device=network.device))
        is_text = torch.tensor([[start < end for start, end in row.offsets] for row in rows], device=network.device)
        baselines = torch.where(is_text[..., None], network.padding(), inputs)  # [CLS] and [SEP] stay
        change = torch.sub(*logits(torch.cat([inputs, baselines])).chunk(2))
    method, classes = IntegratedGradients(logits), targets.shape[1]
    method.gradient_func = gradients
    copies = max(len(rows), 2 * network.batch_pieces // inputs.shape[1])
    found = method.attribute((inputs,) * classes, (baselines,) * classes, n_steps=steps, internal_batch_size=copies)
    scores = torch.stack([each.detach().sum(dim=2) for each in found], dim=1)  # [rows, classes a row, pieces]
    # Words that cancel out leave a change near zero, so the error is measured against no less than one logit.
    return scores, ((scores.sum(dim=2) - change).abs() / change.abs().clamp(min=1.0)).amax(dim=1)


def _word_scores(row: Encoded, piece_scores: Sequence[float], settings: AttributionSettings) -> list[float]:
    sharers = Counter(piece for pieces in row.pieces for piece in pieces)
    totals = [sum(piece_scores[piece] / sharers[piece] for piece in pieces) for pieces in row.pieces]
    if settings.pieces == "sum":
        return totals
    # A piece that two windows both hold counts once.
    counts = [len({row.offsets[piece] for piece in pieces}) for pieces in row.pieces]
    return [total / max(count, 1) for total, count in zip(totals, counts, strict=True)]
