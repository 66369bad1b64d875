"""How likely each unlabelled row is to be a request that the assistant serves, or should."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from nlusift.data.labels import is_out_of_scope
from nlusift.selection.similarity import Similarities

Floats = NDArray[np.floating]

_NEIGHBOURS = 5
_FAMILIAR, _FAMILIAR_SLOPE = 0.65, 10
_CROWDED, _CROWDED_SLOPE = 0.75, 8
_LEAST_IN_SCOPE = 0.3
_REJECTED, _LIKE_REJECTED = 0.02, 0.55

SMALL_TALK = (
    *("hi", "hello there", "hey", "good morning", "good evening", "good night", "how are you", "what's up"),
    *("bye", "see you later", "thanks", "thank you so much", "sorry", "never mind"),
    *("ok", "okay thanks", "yes", "no", "no thanks", "sure", "fine", "cool", "great", "nice", "wow", "hmm", "lol"),
    *("who are you", "are you a bot", "are you there", "what is your name", "i love you", "you are stupid"),
    *("tell me a joke", "haha", "test", "???"),
)
"""Counted as out of scope, except near a training row: a bot may well have an intent for greetings."""


@dataclass(frozen=True)
class Scope:
    chances: Floats
    familiarity: Floats
    """How like the training rows a row and its neighbours are, as a share of `typical`."""
    typical: float
    """The similarity to the training rows that one row in ten exceeds."""
    to_training: Floats
    nearest: NDArray[np.int64]
    """The nearest of the training rows that are in scope, by its position among all of them."""
    to_labelled: Floats
    """As `to_training`, with the rows that are known to be out of scope."""
    rejected: NDArray[np.bool_]
    """Nearer to small talk, or to a row that is known to be out of scope, than to any other training row."""

    @classmethod
    def of(cls, similarities: Similarities) -> Self:
        evidence = similarities.shortlist.evidence
        served = np.array([not is_out_of_scope(row.intent or "") for row in evidence.train], dtype=bool)
        texts = np.array([row.text for row in evidence.train], dtype=object)
        to_training, nearest = similarities.nearest_text(texts[served].tolist())
        to_unserved, _ = similarities.nearest_text([*texts[~served], *evidence.out_of_scope])
        to_labelled, everywhere = np.maximum(to_training, to_unserved), np.ones(len(nearest))
        if not served.any():
            return cls(everywhere, everywhere, 1.0, to_training, nearest, to_labelled, everywhere == 0)
        to_small_talk, _ = similarities.nearest_text(SMALL_TALK if evidence.encoder else [])
        rejected = np.maximum(to_unserved, to_small_talk) > np.maximum(to_training, _LIKE_REJECTED)

        neighbours, to_neighbours = similarities.closest(_NEIGHBOURS)
        smoothed, density = (to_training + to_training[neighbours].mean(axis=1)) / 2, to_neighbours.mean(axis=1)
        typical, dense = (max(float(np.quantile(values, 0.9)), 0.1) for values in (smoothed, density))
        # An intent that training lacks is as unfamiliar as a stray request, but it comes in a crowd.
        crowded = np.maximum(density / dense - _CROWDED, 0)
        log_ratios = _FAMILIAR_SLOPE * (smoothed / typical - _FAMILIAR) + _CROWDED_SLOPE * crowded
        chances = _with_fitted_prior(log_ratios) * np.where(rejected, _REJECTED, 1)
        return cls(
            chances, smoothed / typical, typical, to_training, np.flatnonzero(served)[nearest], to_labelled, rejected
        )


def _with_fitted_prior(log_ratios: Floats) -> Floats:
    """Fit the share that is in scope by EM, so that a pool with few stray rows loses none of its hard ones."""
    share = 0.5
    for _ in range(20):
        share = float(np.clip(expit(log_ratios + logit(share)).mean(), _LEAST_IN_SCOPE, 0.99))
    return np.asarray(expit(log_ratios + logit(share)))
