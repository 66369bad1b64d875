"""A labelled corpus, and the settings that name one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlusift.data.utterance import Utterance
from nlusift.settings import Settings

SOURCE_FIELD = "source_row"
"""The extra field by which rewrites of one utterance name it, so that statistics can resample them together."""


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Utterance]
    valid: Sequence[Utterance]
    tests: Mapping[str, Sequence[Utterance]]
    """The test sets by name; the standard one is `test`."""
    pool: Sequence[Utterance] | None = None
    """Candidates that come with the corpus. Without them, the pool is what the base set leaves of `train`."""
    base_size: int | None = None
    """The size of the paper's base set, where it names one."""
    notes: tuple[str, ...] = ()
    """What every figure from this corpus must say, such as that it is synthetic."""


class DatasetSettings(Settings, ABC):
    name: str

    @abstractmethod
    def load(self) -> Corpus: ...
