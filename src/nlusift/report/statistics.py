"""Paired differences, with intervals that cover both the seeds and the test set.

Seeds and test utterances are crossed samples. The spread of the seeds' differences is known from a few values, so
it gets Student's t; the test set's share comes from a jackknife over source utterances. The two half-widths add in
quadrature (Banerjee's interval), which keeps its coverage with two seeds, where Welch's and a bootstrap do not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import stdtrit

from nlusift.metrics.scores import Array, columns_for, weighted_score

ALPHA = 0.05
POWER = 0.8

_LEVELS = np.unique([ALPHA, *np.geomspace(1, 1e-9, 200)])[::-1]


@dataclass(frozen=True)
class Sample:
    """One run's score on one test set."""

    score: float
    sources: NDArray[np.integer]
    influence: Array
    """How far each source utterance moves the score; the squares sum to its variance over test sets."""
    rows: str = ""
    """Equal for samples in which the same number names the same source utterance."""


@dataclass(frozen=True)
class Difference:
    """A mean over paired seeds. With one seed the interval covers the test set alone, and there is no p-value."""

    mean: float
    margin: float
    """Half the width of the 95% interval."""
    p: float | None
    detectable: float | None
    """The smallest true difference that so many seeds would find four times in five."""
    seeds: int


def influence(metric: str, counts: pl.DataFrame) -> tuple[NDArray[np.integer], Array]:
    """The source utterances, and the infinitesimal jackknife of a metric with each one's rewrites taken together."""
    step = 1e-4
    # Utterances with the same counts move a metric alike, so only the few distinct rows need scoring.
    numbered = columns_for(metric, counts).with_columns(kind=pl.struct(pl.all()).rank("dense") - 1)
    kind = numbered["kind"].to_numpy()
    kinds = numbered.unique("kind").sort("kind")
    nudges = np.eye(len(kinds) + 1, len(kinds), k=-1) * step
    scores = weighted_score(metric, kinds, np.bincount(kind) + nudges)
    sources, source = np.unique(counts["source"].to_numpy(), return_inverse=True)
    by_source = np.bincount(source, weights=((scores[1:] - scores[0]) / step)[kind])
    return sources, by_source * np.sqrt(len(sources) / max(len(sources) - 1, 1))


def mean_sample(samples: Sequence[Sample]) -> Sample:
    """The mean of several scores of one seed. Those on the same test set share its utterances' luck."""
    together = _side_by_side(samples).mean(axis=0)
    present = _side_by_side([replace(sample, influence=np.ones(len(sample.sources))) for sample in samples]).any(axis=0)
    score, rows = float(np.mean([sample.score for sample in samples])), sorted({sample.rows for sample in samples})
    return Sample(score, np.flatnonzero(present), together[present], " ".join(rows))


def paired(arm: Sequence[Sample], control: Sequence[Sample], *, relative: bool = False) -> Difference:
    """`arm - control`, or `arm / control - 1`, from samples in the same order of seeds."""
    arm_mean, control_mean = (float(np.mean([sample.score for sample in side])) for side in (arm, control))
    # A ratio r varies as (arm - r * control) / control does.
    ratio, unit = (arm_mean / control_mean, control_mean) if relative else (1.0, 1.0)
    pairs = list(zip(arm, control, strict=True))
    by_seed = np.array([a.score - ratio * c.score for a, c in pairs]) / unit
    of_arm, of_control = np.split(_side_by_side([*arm, *control]), 2)
    by_source = (of_arm - ratio * of_control) / unit
    shared = len({sample.rows for sample in (*arm, *control)}) == 1
    test_variance, sources = _test_variance(by_source, shared=shared), min(len(sample.sources) for sample in arm)

    # A few seeds may tie by chance, which does not make their mean surer than the test set alone allows.
    least = np.linalg.norm(by_source.mean(axis=0))

    def margin(level: float | Array) -> Array:
        t = _t(sources, level)
        return np.asarray(np.maximum(np.hypot(seed_margin(by_seed, level), t * np.sqrt(test_variance)), t * least))

    mean = (arm_mean - control_mean) / unit
    if len(pairs) == 1:
        return Difference(mean, float(margin(ALPHA)), None, None, 1)
    p = float(np.exp(np.interp(abs(mean), margin(_LEVELS), np.log(_LEVELS)))) if mean else 1.0
    return Difference(mean, float(margin(ALPHA)), p, float(margin(ALPHA) + margin(2 * (1 - POWER))), len(pairs))


def seed_margin(values: Array, level: float | Array = ALPHA) -> Array:
    """Half the width of Student's interval for the mean over seeds; zero for one seed."""
    seeds = len(values)
    return np.asarray(_t(seeds, level) * (np.std(values, ddof=1) / np.sqrt(seeds) if seeds > 1 else 0.0))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted[np.argsort(order)]]


def _t(observations: int, level: float | Array) -> Array:
    return np.asarray(stdtrit(max(observations - 1, 1), 1 - np.asarray(level) / 2))


def _side_by_side(samples: Sequence[Sample]) -> Array:
    """The influences as [samples, source utterances], zero where a sample lacks one."""
    test_sets = sorted({sample.rows for sample in samples})
    table = np.zeros((len(samples), len(test_sets), 1 + max(int(sample.sources.max()) for sample in samples)))
    for row, sample in zip(table, samples, strict=True):
        row[test_sets.index(sample.rows), sample.sources] = sample.influence
    return table.reshape(len(samples), -1)


def _test_variance(by_source: Array, *, shared: bool) -> float:
    """The part of the mean's variance that no number of seeds would remove."""
    if len(by_source) == 1 or not shared:
        # Test sets that change with the seed overlap to an unknown degree, so assume that they overlap wholly.
        return float(np.sum(by_source**2) / len(by_source))
    # What the seeds disagree about on an utterance is already in their spread, and is not counted twice.
    return max(0.0, float(np.sum(by_source.mean(axis=0) ** 2 - by_source.var(axis=0, ddof=1) / len(by_source))))
