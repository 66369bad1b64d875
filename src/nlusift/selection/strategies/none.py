"""The baseline: no picks."""

from typing import ClassVar

from nlusift.selection.candidates import Candidates
from nlusift.selection.settings import Ranking, SelectionSettings


class NoSelection(SelectionSettings):
    name: str = "none"

    needs_n: ClassVar[bool] = False

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        return []
