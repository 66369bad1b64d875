"""The metrics, from per-utterance counts."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.data.utterance import INTENT_SEPARATOR, Utterance
from nlusift.metrics import confidence

Array = NDArray[np.float64]

LOWER_IS_BETTER = frozenset({"semer", "defect_rate", "ece", "false_rejections"})
SLOT_METRICS = ("slot_f1", "sentence_acc", "semer")

_ACCURACIES = {
    "intent_acc": "intent_right",
    "intent_acc_any": "intent_any_right",
    "domain_acc": "domain_right",
    "sentence_acc": "sentence_right",
}


def weighted_score(metric: str, counts: pl.DataFrame, weights: Array) -> Array:
    """A metric under each row of `weights`, [samples, utterances], which says how often each utterance counts."""

    def total(column: str, rows: NDArray[np.bool_] | slice = slice(None)) -> Array:
        return weights[:, rows] @ counts[column].to_numpy().astype(np.float64)[rows]

    if metric in confidence.COLUMNS:
        return confidence.weighted_confidence_score(metric, counts, weights)
    utterances = weights.sum(axis=1)
    if metric == "slot_f1":
        slots = total("slots_gold") + total("slots_predicted")
        return np.divide(2 * total("slots_right"), slots, out=np.ones_like(slots), where=slots > 0)
    if metric == "defect_rate":  # of dialogues, not utterances
        return np.asarray(total("defects") / total("turns"))
    if metric == "semer":
        # (I + D + S) / (C + D + S) within each gold domain, then domains weighted by their utterances.
        weighted = np.zeros_like(utterances)
        for domain in counts["domain"].unique().sort():
            rows = (counts["domain"] == domain).to_numpy()
            rate = total("semer_errors", rows) / np.maximum(total("semer_labels", rows), 1e-12)
            weighted += weights[:, rows].sum(axis=1) * rate
        return np.asarray(weighted / utterances)
    return np.asarray(total(_ACCURACIES[metric]) / utterances)


def score(metric: str, counts: pl.DataFrame) -> float:
    return float(weighted_score(metric, counts, np.ones((1, len(counts))))[0])


def columns_for(metric: str, counts: pl.DataFrame) -> pl.DataFrame:
    """The counts without the many-valued columns that a metric does not read."""
    if metric in confidence.COLUMNS:
        return counts.select(confidence.COLUMNS[metric])
    return counts.drop("source", *{name for names in confidence.COLUMNS.values() for name in names}, strict=False)


def applicable(*, slots: bool, domains: bool, multi_intent: bool) -> list[str]:
    """The metrics that mean something for a system and a test set."""
    wanted = {"intent_acc": True, "intent_acc_any": multi_intent, "domain_acc": domains}
    return [metric for metric, applies in (wanted | dict.fromkeys(SLOT_METRICS, slots)).items() if applies]


def applicable_to(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> list[str]:
    """`applicable`, for a system of which nothing is known but its answers."""
    return applicable(
        slots=all(any(row.slots for row in rows) for rows in (gold, predicted)),
        domains=all(any(row.domain for row in rows) for rows in (gold, predicted)),
        multi_intent=any(INTENT_SEPARATOR in (row.intent or "") for row in gold),
    )


def wilson_interval(right: int, rows: int) -> tuple[float, float]:
    """The 95% interval of an accuracy."""
    z = 1.96
    half = z * math.sqrt(right * (rows - right) / rows + z**2 / 4)
    return max(0.0, (right + z**2 / 2 - half) / (rows + z**2)), (right + z**2 / 2 + half) / (rows + z**2)
