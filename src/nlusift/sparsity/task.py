"""What a sparsity method is given, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from nlusift.data.utterance import Utterance
from nlusift.models.network import Network
from nlusift.models.protocol import SavableModel
from nlusift.models.recurrent import Recurrent, word_counts
from nlusift.models.settings import ModelSettings, RecurrentSettings, RuntimeSettings, TrainingConfig
from nlusift.training.recipe import Recipe

if TYPE_CHECKING:
    from nlusift.models.transformer import Transformer

N = TypeVar("N", bound=Network)


class Fit(Protocol):
    """`training.fit` with the validation rows and the seed bound, and perhaps a cache around it."""

    def __call__(
        self,
        name: str,
        inputs: Mapping[str, Any],
        build: Callable[[], N],
        train: Sequence[Utterance],
        schedule: TrainingConfig,
        recipe: Recipe | None = None,
    ) -> N:
        """`name` and `inputs` must settle all that `build` and `recipe` do, given the task."""


@dataclass(frozen=True)
class Task:
    network: Recurrent
    """The model of phase 1."""
    train: Sequence[Utterance]
    valid: Sequence[Utterance]
    fit: Fit
    seed: int = 0

    @property
    def model(self) -> RecurrentSettings:
        assert isinstance(self.network.settings, RecurrentSettings)
        return self.network.settings

    @cached_property
    def counts(self) -> Counter[str]:
        return word_counts(self.train)

    def refit(self, name: str, inputs: Mapping[str, Any], build: Callable[[], Recurrent], share: float) -> Recurrent:
        """Train a changed copy of the model for a share of its schedule."""
        return self.fit(name, inputs, build, self.train, self.model.shortened(share))


@dataclass(frozen=True)
class Sparsified:
    network: Recurrent
    norms: Mapping[str, float] | None = None
    """Each training word's norm after phase 2, where the words are ranked by it."""
    useful: Sequence[str] | None = None
    """The useful vocabulary, where one was chosen."""
    details: Mapping[str, Any] = field(default_factory=dict)
    sanitized: Sequence[Utterance] | None = None


@dataclass(frozen=True)
class TransformerTask:
    """As `Task`, for a model that reads subword tokens."""

    network: "Transformer"
    schedule: TrainingConfig
    train: Sequence[Utterance]
    valid: Sequence[Utterance]
    texts: Sequence[str]
    """The pool's, without their labels, for a method that `reads_pool`."""
    fit: Fit
    seed: int
    runtime: RuntimeSettings
    scratch: Path


@dataclass(frozen=True)
class Reduced:
    model: SavableModel
    kept: float | None = None
    """The share of the subword vocabulary that is left, where it was cut."""
    details: Mapping[str, Any] = field(default_factory=dict)
    settings: ModelSettings | None = None
    """What loads the model, if the run's own settings no longer do."""
    notes: Sequence[str] = ()
