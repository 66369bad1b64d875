"""A control: rows drawn at random."""

from nlusift.selection.candidates import Candidates
from nlusift.selection.settings import Ranking, SelectionSettings


class Random(SelectionSettings):
    name: str = "random"

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        return [(row, None) for row in candidates.drawn(n, seed)]
