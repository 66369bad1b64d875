"""A labelled corpus, and the settings that name one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import PositiveInt

from nlusift.data.utterance import Utterance
from nlusift.settings import Settings

SOURCE_FIELD = "source_row"
"""The extra field by which rewrites of one utterance name it, so that statistics can resample them together."""

TRAFFIC = "traffic"
"""The name of the pool that is mined from simulated traffic."""

TRAFFIC_NOTE = (
    "Simulated users stand in for live traffic: the pool is model-labelled and mined from their rephrases, "
    "and defect rates are theirs."
)


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Utterance]
    valid: Sequence[Utterance]
    """If empty, a run that needs validation rows holds some out of `train`."""
    tests: Mapping[str, Sequence[Utterance]]
    """The test sets by name; the standard one is `test`."""
    pool: Sequence[Utterance] | None = None
    """Candidates that come with the corpus. Without them, the pool is what the base set leaves of `train`."""
    base_size: int | None = None
    """The size of the paper's base set, where it names one."""
    notes: tuple[str, ...] = ()
    """What every figure from this corpus must say, such as that it is synthetic."""
    has_tail: bool = False
    """Whether splitting adds the test set `tail`, which depends on the base set."""
    deduplicate: bool = False
    """Whether splitting keeps duplicates out of the pool. The papers' corpora are taken as they are."""
    test_held_out: bool = False
    """Whether `test` was taken from the user's training rows, so that the saved model should learn from it too."""
    scored_valid: Sequence[Utterance] | None = None
    """The rows behind a record's `valid_metrics`, where those are not `valid`. They steer nothing."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """The value that the training files give a slot with each folded text."""


def with_slots_marked(rows: Iterable[Utterance]) -> list[Utterance]:
    """The rows of a corpus in which a row without slots is known to have none."""
    return [row if row.slots_marked else replace(row, no_slots=True) for row in rows]


class DatasetSettings(Settings, ABC):
    name: str
    picks: PositiveInt | None = None
    """How many rows a selection picks unless told otherwise: the paper's number, where it names one."""

    @property
    def pool_name(self) -> str:
        """Which pool is in use, where the corpus has a choice. For `TRAFFIC`, mine the split's pool before using it."""
        return ""

    @property
    def has_pool(self) -> bool:
        """Whether the corpus brings a pool, so that there is one even when all of `train` is the base set."""
        return False

    @abstractmethod
    def load(self) -> Corpus: ...
