"""Uncertainty sampling: the rows on which the model's two likeliest classes are closest."""

from typing import ClassVar

import numpy as np
import polars as pl

from nlusift.selection.batch import Batch
from nlusift.selection.candidates import Candidates
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Ranking, SelectionSettings
from nlusift.selection.uncertainty import margins


class Margin(SelectionSettings):
    name: str = "margin"

    needs_model: ClassVar[bool] = True

    def measure(self, batch: Batch) -> dict[str, pl.Series]:
        return {"margin": pl.Series(margins(batch.probabilities))}

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        found = candidates.spill.column("margin", np.float32)
        reason = "The model's two likeliest classes are {:.1%} apart."
        return [(row, Reasons(float(found[row]), reason.format(found[row]))) for row in candidates.lowest(found, n)]
