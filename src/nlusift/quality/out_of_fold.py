"""Class probabilities for labelled rows, each predicted without its own label or those of its duplicates."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from nlusift.data.duplicates import dedup_key

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

_FOLDS = 5
_SHARPNESS = 12.0
"""Of the neighbours' kernel, exp(sharpness * (cosine - 1))."""
_SMALL_CLASS = 0.3
"""A class with this share of a typical class's rows starts at half the odds."""
_ROWS_AT_ONCE = 512


def out_of_fold_probabilities(
    texts: Sequence[str], labels: Ints, embeddings: Floats, model_probabilities: Floats | None = None
) -> Floats:
    """[rows, classes], for labels counted from 0.

    Three simple classifiers are blended. Class means count double and large classes get no prior, because people's
    mistakes are systematic, and a classifier that fits the labels closely learns them too.

    `model_probabilities` adds a model that has not learnt the rows. If it has fewer rows than `texts`, only those first
    rows are predicted, and the others serve as further examples.
    """
    keys, groups = np.unique(np.array([dedup_key(text) for text in texts], dtype=object), return_inverse=True)
    rows, classes = (len(texts), labels.max() + 1) if model_probabilities is None else model_probabilities.shape
    targets = np.eye(classes, dtype=np.float32)[labels]
    centred = normalize(embeddings - embeddings.mean(axis=0)).astype(np.float32)
    logits = [
        20 * _class_means(centred, targets, groups)[:rows],
        _neighbours(centred, targets, groups)[:rows],
        8 * _word_ridge(keys[groups].tolist(), targets, groups)[:rows],
    ]
    if model_probabilities is not None:
        logits.append(np.log(model_probabilities + 1e-6))
    stacked, votes = np.stack(logits).astype(np.float32), np.array([2, 1, 1, 1][: len(logits)])
    alone = np.concatenate([_fit_weights(stacked[[index]], labels[:rows]) for index in range(len(stacked))])
    # Fitting the weights together mutes a classifier that adds nothing, as those on a poor embedding do.
    weights = (alone * votes / votes.sum() + _fit_weights(stacked, labels[:rows])) / 2
    sizes = targets.sum(axis=0) + 0.5
    prior = np.log(sizes / (sizes + _SMALL_CLASS * np.average(sizes, weights=sizes)))
    return np.asarray(softmax(np.tensordot(weights, stacked, 1) + prior, axis=1))


def _class_means(vectors: Floats, targets: Floats, groups: Ints) -> Floats:
    """Each row's cosine with each class's mean vector, from which the row and its duplicates are taken out."""
    members = csr_array((np.ones(len(groups), dtype=np.float32), (groups, np.arange(len(groups)))))
    own, sums = (members @ targets)[groups], targets.T @ vectors
    products = vectors @ sums.T
    lengths = np.sqrt((np.square(sums).sum(axis=1) - 2 * own * products + own**2).clip(min=1e-6))
    return np.where(targets.sum(axis=0) > own, (products - own) / lengths, 0)


def _neighbours(vectors: Floats, targets: Floats, groups: Ints) -> Floats:
    """The logarithm of each class's kernel density at each row."""
    by_class = csr_array(targets.T / targets.sum(axis=0).clip(min=1)[:, None])
    densities = []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        kernel = np.exp(_SHARPNESS * (vectors @ vectors[rows].T - 1))
        kernel[groups[:, None] == groups[rows]] = 0
        densities.append((by_class @ kernel).T)
    return np.asarray(np.log(np.concatenate(densities) + 1e-9))


def _word_ridge(texts: Sequence[str], targets: Floats, groups: Ints) -> Floats:
    """Ridge regression on the tf-idf of words and word pairs, by cross-validation."""
    scores = np.zeros_like(targets)
    bags = TfidfVectorizer(analyzer=_words_and_pairs, sublinear_tf=True, dtype=np.float32).fit_transform(texts)
    bags = bags[:, np.bincount(bags.indices) > 1]
    if not bags.shape[1] or not groups.any():
        return scores
    bags, folds = normalize(bags), np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
    for fold in np.unique(folds):
        ridge = Ridge(fit_intercept=False, solver="sparse_cg", tol=0.02)
        ridge.fit(bags[folds != fold], targets[folds != fold])
        scores[folds == fold] = ridge.predict(bags[folds == fold]).reshape(-1, targets.shape[1])
    return scores


def _words_and_pairs(key: str) -> list[str]:
    words = key.split() or [key]
    return [*words, *map(" ".join, itertools.pairwise(words))]


def _fit_weights(logits: Floats, labels: Ints) -> Floats:
    """Those under which the sum of [classifiers, rows, classes] best predicts the labels."""
    rows, usual = np.arange(len(labels)), np.full(len(logits), 0.7 / len(logits))
    of_labels = logits[:, rows, labels].mean(axis=1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        # The pull toward the usual weights is worth a few rows: it decides only where there are too few to.
        logs, pull = log_softmax(np.tensordot(weights.astype(np.float32), logits, 1), axis=1), 3 * (weights - usual)
        slopes = logits.reshape(len(logits), -1) @ np.exp(logs).ravel() / len(rows) - of_labels
        return pull @ pull / 2 / len(rows) - logs[rows, labels].mean(dtype=float), slopes + 3 * pull / len(rows)

    return np.asarray(minimize(loss, usual, jac=True, bounds=[(0, None)] * len(usual), options={"maxiter": 15}).x)
