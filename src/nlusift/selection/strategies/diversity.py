"""As greedy, but each pick makes its words worth less to the next (Schroedl et al., Algorithm 1)."""

from nlusift.selection.strategies.by_words import ByWords, Number


class Diversity(ByWords):
    name: str = "diversity"

    def weight(self, score: Number, count: Number) -> Number:
        return score / count
