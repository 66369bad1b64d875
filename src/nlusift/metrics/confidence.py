"""Calibration and out-of-scope detection, from the `confidence`, `scope_score` and `out_of_scope` of predictions."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.data.utterance import INTENT_SEPARATOR, Utterance
from nlusift.metrics.comparable import outside, rejected

Array = NDArray[np.float64]

BINS = 15
_STEPS = 1000
"""Confidences are kept in thousandths, so that a run's counts stay small."""

COLUMNS = {
    "ece": ("confidence", "top_right"),
    "oos_auroc": ("oos", "scope_rank"),
    "oos_recall": ("oos", "rejected"),
    "false_rejections": ("oos", "rejected"),
}
"""The metrics, and the columns of the counts that each is made of."""


def confidence_columns(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> list[pl.Series]:
    """The columns that these predictions allow. Calibration is judged on the rows that are in scope."""
    columns = []
    oos = np.array([outside(row) for row in gold], dtype=bool)
    if oos.all():
        return []
    confidence = _numbers(predicted, "confidence")
    if confidence is not None and ((confidence >= 0) & (confidence <= 1)).all():
        steps = [None if out else round(value * _STEPS) for value, out in zip(confidence, oos, strict=True)]
        right = [_intents(truth) == _intents(guess) for truth, guess in zip(gold, predicted, strict=True)]
        columns += [pl.Series("confidence", steps, pl.Int16), pl.Series("top_right", right, pl.Int8)]
    if oos.any():
        columns += [pl.Series("oos", oos, pl.Int8), pl.Series("rejected", list(map(rejected, predicted)), pl.Int8)]
        scores = _numbers(predicted, "scope_score")
        if (scores := confidence if scores is None else scores) is not None:
            columns.append(pl.Series("scope_rank", _ranks(scores, oos), pl.Int32))
    return columns


def confidence_metrics(counts: pl.DataFrame) -> list[str]:
    """Those that the counts have the columns for."""
    filled = {column.name for column in counts if column.count()}
    return [metric for metric, columns in COLUMNS.items() if filled.issuperset(columns)]


def weighted_confidence_score(metric: str, counts: pl.DataFrame, weights: Array) -> Array:
    """As `scores.weighted_score`."""
    first, second = (counts[column].to_numpy().astype(np.float64) for column in COLUMNS[metric])
    if metric == "ece":
        return _calibration_error(first / _STEPS, second, weights)
    if metric == "oos_auroc":
        return _auroc(first, second.astype(np.int64), weights)
    among = first if metric == "oos_recall" else 1 - first
    return np.asarray(weights @ (among * second) / (weights @ among))


def _calibration_error(confidence: Array, right: Array, weights: Array) -> Array:
    """The gap between confidence and accuracy in bins of equal width, weighted by their rows (Guo et al. 2017)."""
    rows = ~np.isnan(confidence)
    bins = np.clip(np.ceil(confidence[rows] * BINS).astype(int) - 1, 0, BINS - 1)
    gaps = np.eye(BINS)[bins] * (confidence[rows] - right[rows])[:, None]  # [rows, bins]
    return np.asarray(np.abs(weights[:, rows] @ gaps).sum(axis=1) / weights[:, rows].sum(axis=1))


def _auroc(oos: Array, rank: NDArray[np.int64], weights: Array) -> Array:
    """The chance that an in-scope row outscores an out-of-scope one. A tie counts half."""
    inside, out = (
        np.array([np.bincount(rank, row * side, rank.max() + 1) for row in weights]) for side in (1 - oos, oos)
    )
    below = out.cumsum(axis=1) - out / 2
    return np.asarray((inside * below).sum(axis=1) / (inside.sum(axis=1) * out.sum(axis=1)))


def _ranks(scores: Array, oos: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The scores' order. Neighbours on the same side of the scope share a rank, which leaves the AUROC as it is."""
    _, place = np.unique(scores, return_inverse=True)
    share = np.bincount(place, oos) / np.bincount(place)
    same = (share[1:] == share[:-1]) & np.isin(share[1:], (0, 1))
    return np.asarray(np.concatenate([[0], np.cumsum(~same)])[place], dtype=np.int64)


def _numbers(rows: Sequence[Utterance], field: str) -> Array | None:
    try:
        values = np.array([row.extra[field] for row in rows], dtype=np.float64)
    except (KeyError, TypeError, ValueError):
        return None
    return values if np.isfinite(values).all() else None


def _intents(row: Utterance) -> set[str]:
    return set((row.intent or "").split(INTENT_SEPARATOR))
