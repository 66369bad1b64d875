"""BADGE (Ash et al. 2020): k-means++ seeding on the gradients that the model's guesses would give its last layer."""

from typing import ClassVar

import numpy as np

from nlusift.selection.candidates import Candidates
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Ranking
from nlusift.selection.shortlist import ShortlistSettings
from nlusift.selection.uncertainty import describe


class Badge(ShortlistSettings):
    name: str = "badge"

    compares_texts: ClassVar[bool] = False

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        if not len(rows := self.shortlisted(candidates, n, seed)):
            return []
        # A gradient is the outer product of these two, so a product of gradients is the product of their products.
        vectors, residuals = candidates.evidence.embed(rows.texts), rows.probabilities.copy()
        residuals[np.arange(len(rows)), residuals.argmax(axis=1)] -= 1
        lengths = np.square(residuals).sum(axis=1, dtype=float) * np.square(vectors).sum(axis=1)
        draw, distances = np.random.default_rng([seed, *b"badge"]), np.full(len(rows), np.inf)
        ranking: list[tuple[int, Reasons]] = []
        for _ in range(min(n, len(rows))):
            row = int(draw.choice(len(rows), p=distances / distances.sum()) if ranking else lengths.argmax())
            reason = f"{describe(rows.probabilities[row], rows.classes)} It differs from the earlier picks."
            ranking.append((int(rows.positions[row]), Reasons(float(np.sqrt(lengths[row])), reason)))
            products = (residuals @ residuals[row]) * (vectors @ vectors[row])
            distances = np.minimum(distances, (lengths + lengths[row] - 2 * products).clip(min=1e-12))
            distances[row] = 0
        return ranking
