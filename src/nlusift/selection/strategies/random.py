"""A control: rows drawn at random."""

import numpy as np

from nlusift.selection.candidates import Candidates
from nlusift.selection.settings import Ranking, SelectionSettings


class Random(SelectionSettings):
    name: str = "random"

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        # A stream of its own, so that the draw is independent of whatever else the run's seed shuffles.
        draws = np.random.default_rng([seed, *b"selection"]).random(candidates.spill.rows)
        return [(row, None) for row in candidates.lowest(draws, n)]
