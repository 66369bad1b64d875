"""Uncertainty herding (Bae et al. 2025): the rows that cover most of the pool's uncertainty."""

import itertools

from nlusift.selection.candidates import Candidates
from nlusift.selection.herding import herd
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Ranking
from nlusift.selection.shortlist import ShortlistSettings
from nlusift.selection.similarity import Similarities
from nlusift.selection.uncertainty import describe, margins


class Herding(ShortlistSettings):
    name: str = "herding"

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        if not len(rows := self.shortlisted(candidates, n, seed)):
            return []
        similarities = Similarities.of(rows)
        to_labelled, _ = similarities.nearest_text([row.text for row in candidates.evidence.train])
        reason = "{} It is near uncertain rows that no labelled row covers."
        return [
            (int(rows.positions[row]), Reasons(gain, reason.format(describe(rows.probabilities[row], rows.classes))))
            for row, gain in itertools.islice(herd(similarities, to_labelled, 1 - margins(rows.probabilities)), n)
        ]
