"""What every selection strategy has, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import PositiveInt

from nlusift.data.utterance import Utterance
from nlusift.selection.picks import Group, Reasons
from nlusift.settings import Settings

if TYPE_CHECKING:
    import polars as pl

    from nlusift.selection.batch import Batch
    from nlusift.selection.candidates import Candidates
    from nlusift.selection.evidence import Evidence

Ranking = Sequence[tuple[int, float | Reasons | Mapping[str, Any] | None]]
"""Positions in the pool in the order picked, each with its score, or its reasons, or neither."""


@dataclass(frozen=True)
class Survey:
    """A ranking, with what else a strategy learnt about the pool."""

    ranking: Ranking
    groups: Sequence[Group] = ()
    notes: Sequence[str] = ()


class SelectionSettings(Settings, ABC):
    """A strategy works in two steps: it measures each batch of the pool alone, then picks among all the rows."""

    name: str
    n: PositiveInt | None = None
    """The number of picks; without it, the caller decides."""
    per_class: bool = False
    """Rank within each class, sharing the picks among classes in proportion to the pool."""

    needs_scores: ClassVar[bool] = False
    needs_model: ClassVar[bool] = False
    needs_n: ClassVar[bool] = True
    needs_labels: ClassVar[bool] = False
    labels_pool: ClassVar[bool] = True
    """Whether the model labels all unlabelled rows as they are scanned. If not, their class is the empty string."""

    def measure(self, batch: "Batch") -> dict[str, "pl.Series"]:
        """The columns that `pick` will read, with a value for each row of the batch."""
        return {}

    @abstractmethod
    def pick(self, candidates: "Candidates", n: int, seed: int) -> Ranking | Survey: ...

    def reasons(self, picks: Iterable[Utterance], evidence: "Evidence") -> Iterator[Reasons | Mapping[str, Any]]:
        """For each pick in order, the fields that explain its score."""
        return (Reasons() for _ in picks)
