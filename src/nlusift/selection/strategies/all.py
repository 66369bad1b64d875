"""The whole pool, in its own order."""

from typing import ClassVar

import numpy as np

from nlusift.selection.candidates import Candidates
from nlusift.selection.settings import Ranking, SelectionSettings


class All(SelectionSettings):
    name: str = "all"

    needs_n: ClassVar[bool] = False

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        return [(row, None) for row in np.flatnonzero(candidates.eligible).tolist()]
