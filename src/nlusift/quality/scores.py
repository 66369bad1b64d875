"""How far labels can be trusted, from the labels and any model's out-of-fold probabilities."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

TRUSTED = 0.5
"""From this quality up, a label does a model more good than harm."""

_PRIOR_NOISE, _PRIOR_ROWS = 0.2, 5
_SHARPENING = 1.5
"""Probabilities that predict noisy labels are flatter than those of the true classes."""


def label_quality(labels: Ints, probabilities: Floats) -> Floats:
    """From 0 to 1 for each row. `labels` count from 0, and `probabilities` is [rows, classes].

    Its log-odds are the mean of two: of the label against its strongest rival, and of the same given how often
    each class gets each label in these rows. A common mix-up is thus suspected sooner than an unheard-of one.
    """
    posterior = _posterior(labels, probabilities)
    return np.asarray(expit((log_odds(labels, probabilities) + log_odds(labels, posterior) - 1) / 2))


def strongest_rivals(labels: Ints, probabilities: Floats) -> Ints:
    """Each row's likeliest class other than its label."""
    return np.asarray(np.where(np.arange(probabilities.shape[1]) == labels[:, None], -1, probabilities).argmax(axis=1))


def log_odds(labels: Ints, probabilities: Floats) -> Floats:
    """Of each label against its strongest rival."""
    others = np.arange(probabilities.shape[1]) != labels[:, None]
    own, rival = probabilities[np.arange(len(labels)), labels], probabilities.max(axis=1, initial=0, where=others)
    return np.asarray(np.log(own.astype(np.float64) + 1e-30) - np.log(rival.astype(np.float64) + 1e-30))


def confusions(labels: Ints, probabilities: Floats) -> Ints:
    """How many rows of each label are predicted as each class, [labels, classes]."""
    counts = np.zeros((probabilities.shape[1],) * 2, dtype=np.int64)
    np.add.at(counts, (labels, probabilities.argmax(axis=1)), 1)
    return counts


def _posterior(labels: Ints, probabilities: Floats) -> Floats:
    """Each row's true class given its label, by a few rounds of EM on the noise matrix, [true classes, labels]."""
    given = np.eye(probabilities.shape[1], dtype=np.float32)[labels]
    prior = (1 - _PRIOR_NOISE) * np.eye(given.shape[1]) + _PRIOR_NOISE * given.mean(axis=0)
    noise, sharpened = prior, probabilities.astype(np.float64) ** _SHARPENING
    for _ in range(4):
        posterior = sharpened * noise.T[labels]
        posterior /= posterior.sum(axis=1, keepdims=True)
        noise = posterior.T @ given + _PRIOR_ROWS * prior
        noise /= noise.sum(axis=1, keepdims=True)
    return np.asarray(posterior)
