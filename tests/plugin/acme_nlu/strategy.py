import numpy as np

from nlusift.selection.settings import SelectionSettings


class Longest(SelectionSettings):
    def measure(self, batch):
        return {"length": batch.texts.str.len_chars()}

    def pick(self, candidates, n, seed):
        length = candidates.spill.column("length", np.float32)
        return [(row, float(length[row])) for row in candidates.lowest(-length, n)]
