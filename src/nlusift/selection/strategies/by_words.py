"""What the paper's two strategies share: a row is worth the sum of its words' weights."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import ClassVar, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.data.utterance import Utterance
from nlusift.data.words import words
from nlusift.selection.batch import Batch
from nlusift.selection.candidates import Candidates
from nlusift.selection.error_index import ErrorIndex
from nlusift.selection.evidence import Evidence
from nlusift.selection.gains import pair_columns, pick_by_gain
from nlusift.selection.picks import Reasons, WordGain
from nlusift.selection.settings import Ranking, SelectionSettings

Number = TypeVar("Number", float, NDArray[np.float64])


class ByWords(SelectionSettings):
    needs_scores: ClassVar[bool] = True

    @abstractmethod
    def weight(self, score: Number, count: Number) -> Number:
        """A word's worth, from g(w, c) and n(w, c), which is one more than the picks that hold it."""

    def counts_repeats(self) -> bool:
        return False

    def measure(self, batch: Batch) -> dict[str, pl.Series]:
        return pair_columns(batch.scored_words(), count_repeats=self.counts_repeats())

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        return pick_by_gain(candidates, n, self.weight)

    def reasons(self, picks: Iterable[Utterance], evidence: Evidence) -> Iterator[Reasons]:
        errors = ErrorIndex(evidence)
        picked: Counter[tuple[str, str]] = Counter()
        for row in picks:
            label, earned = row.label(evidence.target) or "", {}
            for word, times in Counter(words(row.text)).items():
                if score := evidence.scores.get((word, label)):
                    picked[word, label] += 1
                    earned[word] = self.weight(score, picked[word, label]) * (times if self.counts_repeats() else 1)
            ranked = [WordGain(word, earned[word]) for word in sorted(earned, key=lambda word: -earned[word])]
            best = ", ".join(f"“{each.word}”" for each in ranked[:3])
            yield Reasons(
                reason=f"It has words that mislead the model on rows of {label}: {best}.",
                words=ranked,
                errors=errors.behind(earned, label) if evidence.attributed else None,
            )
