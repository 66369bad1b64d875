"""A control from active learning: the rows on which the model's two likeliest classes are closest."""

from typing import ClassVar

import numpy as np
import polars as pl

from nlusift.selection.batch import Batch
from nlusift.selection.candidates import Candidates
from nlusift.selection.settings import Ranking, SelectionSettings


class Margin(SelectionSettings):
    name: str = "margin"

    needs_model: ClassVar[bool] = True

    def measure(self, batch: Batch) -> dict[str, pl.Series]:
        ranked = np.sort(batch.probabilities, axis=1)
        return {"margin": pl.Series(ranked[:, -1] - ranked[:, :-1].max(axis=1, initial=0))}

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        margins = candidates.spill.column("margin", np.float32)
        return [(row, float(margins[row])) for row in candidates.lowest(margins, n)]
