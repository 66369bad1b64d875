"""Integrated Gradients of class logits on the word embeddings, summed by word."""

import logging
from collections import Counter
from collections.abc import Sequence

import torch

from nlusift.attribution.attributed import Attributed, AttributedWord
from nlusift.attribution.quadrature import Integral, integrate
from nlusift.attribution.settings import AttributionSettings
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models.encoding import Encoded, check_length
from nlusift.models.network import Network
from nlusift.models.protocol import Model

log = logging.getLogger(__name__)


@torch.inference_mode(False)  # a caller's would forbid the gradients
def attribute(network: Model, rows: Sequence[Utterance], settings: AttributionSettings) -> list[Attributed]:
    """Attribute the rows' true and predicted classes to their words. A class that the network lacks is left out."""
    if not isinstance(network, Network):
        raise UserError(
            "This model cannot be explained: Integrated Gradients needs a torch network that takes word embeddings, "
            "with a softmax and a tokenizer that tells where its tokens stand. selection=guarded works without it."
        )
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
    check_length(encoded, "attribution")
    integrals = network.with_room(
        lambda: integrate(
            network, [Integral(text, both) for text, (_, *both) in zip(encoded, wanted, strict=True)], settings
        )
    )
    attributed = []
    for text, (row, true, guess), integral in zip(encoded, wanted, integrals, strict=True):
        by_word = (_word_scores(text, scores, settings) for scores in integral.scores.tolist())
        words = tuple(AttributedWord(*span, *pair) for span, *pair in zip(text.spans, *by_word, strict=True))
        names = network.classes[true], network.classes[guess]
        attributed.append(Attributed(row, text.text, *names, words, integral.error, integral.steps))
    return attributed


def _word_scores(row: Encoded, subword_scores: Sequence[float], settings: AttributionSettings) -> list[float]:
    sharers = Counter(subword for subwords in row.subwords for subword in subwords)
    totals = [sum(subword_scores[subword] / sharers[subword] for subword in subwords) for subwords in row.subwords]
    if settings.pieces == "sum":
        return totals
    # A subword that two windows both hold counts once.
    counts = [len({row.offsets[subword] for subword in subwords}) for subwords in row.subwords]
    return [total / max(count, 1) for total, count in zip(totals, counts, strict=True)]
