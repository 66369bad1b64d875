"""Searches for λ that take a few fits: the least that prunes the pseudo-words, or one that gives a vocabulary size."""

import math
from collections.abc import Callable

from nlusift.sparsity.pruning import Search

_MAX_LAMBDA = 1.0
_USUAL_SLOPE = -0.6
"""Of the logarithm of the size against that of λ."""
_LONGEST_STRIDE = math.log(8)


def least_lambda(works: Callable[[float], bool], search: Search) -> float:
    """Bracket λ in strides, then bisect on a log scale. If nothing tried works, the answer is the greatest tried."""
    # In steps of the grid. λ = 0 prunes nothing, so it needs no fit.
    fails, succeeds, top = 0, None, max(1, round(_MAX_LAMBDA / search.grid))
    guess = max(1, round(search.start / search.grid))
    for fit in range(search.max_fits):
        stride = 4 if fit else 2  # the first guess is usually close
        if works(_on_grid(guess, search)):
            succeeds = guess
        else:
            fails = guess
        if succeeds is None:
            guess = min(fails * stride, top)
        elif succeeds <= fails * (1 + search.tolerance):
            break
        else:
            guess = max(fails + 1, round(math.sqrt(fails * succeeds)) if fails else succeeds // stride)
        if guess in (fails, succeeds):
            break
    return _on_grid(succeeds or fails, search)


def lambda_for_size(size_at: Callable[[float], int], wanted: float, search: Search) -> float:
    """The secant method on log-log axes, where the size is close to a line. The answer is the nearest λ tried."""
    misses: dict[float, float] = {}
    lam = search.start
    while lam not in misses and len(misses) < search.max_fits:
        misses[lam] = math.log(max(size_at(lam), 1) / wanted)
        if abs(math.expm1(misses[lam])) <= search.tolerance:
            break
        best, *others = sorted(misses, key=lambda tried: abs(misses[tried]))
        across = [other for other in others if misses[other] * misses[best] < 0]
        slope = _USUAL_SLOPE
        if others:
            other = (across or others)[0]
            slope = min((misses[other] - misses[best]) / math.log(other / best), -1e-3)
        if across:
            guess = best * math.exp(-misses[best] / slope)
        else:  # go on from the last one tried, since a flat stretch has no nearest point
            guess = lam * math.exp(max(-_LONGEST_STRIDE, min(-misses[lam] / slope, _LONGEST_STRIDE)))
        lam = _on_grid(max(1, round(min(guess, _MAX_LAMBDA) / search.grid)), search)
    return min(misses, key=lambda tried: abs(misses[tried]))


def _on_grid(steps: int, search: Search) -> float:
    return round(steps * search.grid, 12)
