"""How far each label of a pool can be trusted, judged by the pool's other rows and by the model together."""

import itertools
from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax

from nlusift.data.features import tf_idf

Floats = NDArray[np.floating]

_FOLDS = 5
_ITERATIONS = 12
_PRIOR = np.array([4.0, 0.3])


def trust(
    texts: Sequence[list[str]], labels: NDArray[np.integer], given: NDArray[np.bool_], probabilities: Floats
) -> Floats:
    """From 0 to 1, how well each label stands against its best rival. `probabilities` is the model's, [texts, classes].

    Most of a pool's labels are right and it is far larger than the base set, so a linear classifier trained on its
    other rows knows things that the model does not. It learns from the `given` labels, not the model's own.
    """
    bags, _ = tf_idf([[*text, *map(" ".join, itertools.pairwise(text))] for text in texts], least_texts=2)
    # Duplicates share a fold, so that a wrong label cannot vouch for its own copy.
    folds = np.array([xxhash.xxh32_intdigest(" ".join(text).encode()) % _FOLDS for text in texts])
    bags, targets = bags.astype(np.float32), np.eye(probabilities.shape[1], dtype=np.float32)[labels]
    held_out = np.zeros_like(targets)
    for fold in range(_FOLDS):
        others = given & (folds != fold)
        held_out[folds == fold] = bags[folds == fold] @ _ridge(bags[others], targets[others])
    opinions = np.stack([held_out, np.log(probabilities + 1e-6)])
    weights = _weights(opinions[:, given], labels[given]) if given.any() else _PRIOR
    # The blend foretells the pool's labels, wrong ones too. Squaring it discounts the share that noise alone would get.
    return _head_to_head(softmax(_blend(opinions, weights), axis=1) ** 2, labels)


def _head_to_head(probabilities: Floats, labels: NDArray[np.integer]) -> Floats:
    """Each label's share of its own probability and that of its strongest rival."""
    own = probabilities[np.arange(len(labels)), labels]
    rival = probabilities.max(axis=1, initial=0, where=np.arange(probabilities.shape[1]) != labels[:, None])
    return np.asarray(own / (own + rival))


def _ridge(bags: csr_array, targets: Floats) -> Floats:
    """Ridge regression's weights, [terms, classes], by conjugate gradients on all classes at once."""
    by_term = bags.T.tocsr()
    dual, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    size = np.square(residual).sum(axis=0) + 1e-20
    for _ in range(_ITERATIONS):
        image = bags @ (by_term @ direction) + direction
        step = size / ((direction * image).sum(axis=0) + 1e-20)
        dual += step * direction
        residual -= step * image
        size, before = np.square(residual).sum(axis=0) + 1e-20, size
        direction = residual + size / before * direction
    return np.asarray(by_term @ dual)


def _blend(opinions: Floats, weights: Floats) -> Floats:
    return np.tensordot(weights.astype(opinions.dtype), opinions, 1)


def _weights(opinions: Floats, labels: NDArray[np.integer]) -> Floats:
    """Those under which the sum of [opinions, texts, classes], as logits, best predicts the labels."""
    rows = np.arange(len(labels))

    def loss(weights: Floats) -> tuple[float, Floats]:
        # The prior is worth about one row: it decides only where a pool is too small to.
        logs, pull = log_softmax(_blend(opinions, weights), axis=1), weights - _PRIOR
        slopes = (opinions * np.exp(logs)).sum(axis=2) - opinions[:, rows, labels]
        return pull @ pull / 2 / len(rows) - float(logs[rows, labels].mean()), pull / len(rows) + slopes.mean(axis=1)

    found = minimize(loss, _PRIOR, jac=True, bounds=[(0, None)] * len(opinions), options={"maxiter": _ITERATIONS})
    return np.asarray(found.x)
