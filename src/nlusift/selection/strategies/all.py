"""The whole pool, in its own order."""

from typing import ClassVar

import numpy as np

from nlusift.selection.candidates import Candidates
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Ranking, SelectionSettings


class All(SelectionSettings):
    name: str = "all"

    needs_n: ClassVar[bool] = False

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        reasons = Reasons(reason="The whole pool is taken.")
        return [(row, reasons) for row in np.flatnonzero(candidates.eligible).tolist()]
