"""The least λ that prunes the pseudo-words, in a few fits."""

import math
from collections.abc import Callable

from nlusift.sparsity.settings import Search

_MAX_LAMBDA = 1.0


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


def _on_grid(steps: int, search: Search) -> float:
    return round(steps * search.grid, 12)
