"""The rows that a costly strategy looks at: the whole pool, or a sample that stands for it."""

from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

from nlusift.selection.candidates import Candidates
from nlusift.selection.evidence import Evidence
from nlusift.selection.settings import SelectionSettings

_ROWS_A_PICK = 10


@dataclass(frozen=True)
class Shortlist:
    positions: NDArray[np.int64]
    texts: list[str]
    labels: list[str]
    """Each row's class, or the empty string."""
    traffic: NDArray[np.float64]
    """How many of the pool's rows each stands for: its copies, and its share of those that were not sampled."""
    evidence: Evidence

    @classmethod
    def at(cls, candidates: Candidates, positions: NDArray[np.int64], traffic: NDArray[np.float64]) -> Self:
        rows, labels = candidates.fetch(positions.tolist())
        return cls(positions, [row.text for row in rows], labels, traffic, candidates.evidence)

    @classmethod
    def drawn(cls, candidates: Candidates, size: int, seed: int) -> Self:
        """By priority sampling (Duffield et al. 2007): frequent texts are all in it, and `traffic` is unbiased."""
        lots = candidates.lots(seed)
        if candidates.counts is not None:
            lots /= np.maximum(candidates.counts, 1)
        drawn = candidates.lowest(lots, size + 1)
        positions = np.sort(np.array(drawn[:size], dtype=np.int64))
        copies = np.ones(len(positions)) if candidates.counts is None else candidates.counts[positions]
        return cls.at(candidates, positions, np.maximum(copies, 1 / lots[drawn[size]] if len(drawn) > size else 1.0))

    def __len__(self) -> int:
        return len(self.positions)

    def only(self, rows: Sequence[int] | NDArray[np.integer]) -> "Shortlist":
        texts, labels = ([values[row] for row in rows] for values in (self.texts, self.labels))
        return Shortlist(self.positions[rows], texts, labels, self.traffic[rows], self.evidence)

    @cached_property
    def classes(self) -> list[str]:
        assert self.evidence.model is not None
        return list(self.evidence.model.classes)

    @cached_property
    def probabilities(self) -> NDArray[np.float32]:
        """The model's, [rows, classes]."""
        assert self.evidence.model is not None
        return self.evidence.model.class_probabilities(self.texts)


class ShortlistSettings(SelectionSettings, ABC):
    """A strategy for which the model sees a shortlist alone."""

    shortlist: PositiveInt = 20_000
    """Of a larger pool, only a random sample of so many rows is judged, or of ten for each pick if that is more."""
    encoder: str | None = None
    """The sentence encoder that says which texts are alike; by default the model's own."""

    needs_model: ClassVar[bool] = True
    labels_pool: ClassVar[bool] = False
    compares_texts: ClassVar[bool] = True

    def shortlisted(self, candidates: Candidates, n: int, seed: int) -> Shortlist:
        return Shortlist.drawn(candidates, max(self.shortlist, _ROWS_A_PICK * n), seed)
