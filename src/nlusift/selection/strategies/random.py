"""A control: rows drawn at random."""

from nlusift.selection.candidates import Candidates
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Ranking, SelectionSettings


class Random(SelectionSettings):
    name: str = "random"

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        return [(row, Reasons(reason="Drawn at random.")) for row in candidates.drawn(n, seed)]
