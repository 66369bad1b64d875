"""The rows whose words score highest (Schroedl et al., Eq. 3)."""

from nlusift.selection.strategies.by_words import ByWords, Number


class Greedy(ByWords):
    name: str = "greedy"
    count_repeats: bool = False
    """Count a word each time it occurs in a row, as the paper's prose has it; its equation counts it once."""

    def weight(self, score: Number, count: Number) -> Number:
        return score

    def counts_repeats(self) -> bool:
        return self.count_repeats
