"""The settings of every way to prune a vocabulary or to harden a model, and of their controls. Free of torch."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from nlusift.augment.rewriting import Rewriting
from nlusift.errors import UserError
from nlusift.models.settings import ModelSettings, RecurrentSettings
from nlusift.settings import Settings, Share

if TYPE_CHECKING:
    from nlusift.sparsity.task import Sparsified, Task


class SparsitySettings(Settings):
    """No sparsity: the trained model is the result."""

    name: str = "none"

    @property
    def needs_validation(self) -> bool:
        """Whether the method chooses by validation rows, which then must not be trained on."""
        return self.name != "none"

    def check(self, model: ModelSettings) -> None:
        if self.name != "none" and not isinstance(model, RecurrentSettings):
            raise UserError(
                f"sparsity={self.name} works on a model's own word embeddings, which model={model.name} lacks; "
                "use model=att_birnn or model=slot_gated."
            )

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.task import Sparsified

        return Sparsified(task.network)


class Phase2(Settings):
    """How the embeddings are fine-tuned under the group lasso."""

    solver: Literal["dual_averaging", "smoothed"]
    """Group dual averaging gives exact zeros; `smoothed` is the paper's Adam on `sqrt(ε + ‖E_i‖²)`."""
    moves: Literal["embedding", "all"]
    suffixed: Annotated[float, Field(gt=0, le=1)]
    """The share of batches that get pseudo-words."""
    epochs: PositiveInt
    steps: PositiveInt
    """A training set too small for this many steps gets more epochs."""
    batch_size: PositiveInt
    lr: PositiveFloat
    """Adam's rate, for whatever Adam moves."""
    row_step: PositiveFloat
    """How far dual averaging moves a row on first meeting it."""


class Search(Settings):
    """How the least λ is found."""

    start: PositiveFloat
    grid: PositiveFloat
    tolerance: NonNegativeFloat
    """Stop once the least λ known to work is within this share of the greatest known not to."""
    max_fits: PositiveInt


class SparseEmbSettings(SparsitySettings):
    lam: NonNegativeFloat | None = None
    """A fixed λ in place of the search."""
    tau: NonNegativeFloat | None = None
    """A fixed τ in place of the least that works."""
    prune_share: Annotated[float, Field(gt=0, le=1)]
    """The share of the pseudo-words that λ and τ must prune."""
    refit: NonNegativeFloat
    """Train the phase-1 model on the useful vocabulary for this share of its schedule. 0 keeps phase 2's weights."""
    phase2: Phase2
    search: Search

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.sparse_emb import sparse_emb

        return sparse_emb(task, self)


class SizedSettings(SparseEmbSettings):
    keep: Annotated[float, Field(gt=0, lt=1)]
    """The share of the vocabulary to keep. λ is searched until the size is within `search.tolerance` of that."""

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.sparse_emb import sparse_emb

        return sparse_emb(task, self, self.keep)


class FrequencySettings(SparseEmbSettings):
    size: NonNegativeInt | None = None
    """How many words to keep; by default as many as SparseEmb does under the other settings."""

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.frequency import most_frequent

        return most_frequent(task, self)


class SanitizeSettings(SparseEmbSettings):
    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.sanitize import sanitize

        return sanitize(task, self)


class CompressSettings(SparsitySettings):
    size: PositiveInt | None = None
    """How many vectors to keep, shared ones included; by default the fewest that lose no more than `max_loss`."""
    max_loss: Annotated[float, Field(ge=0, lt=0.5)]
    """A fraction: 0.01 is one point of intent accuracy, and of slot F1, on the validation rows."""
    shared: NonNegativeInt
    refit: PositiveFloat

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.compress import compress

        return compress(task, self)


class RobustSettings(SparsitySettings):
    rewriting: Rewriting
    near_words: bool
    """Read an unknown word as the known word that is spelt most like it, the more surely the nearer it is."""
    dropout: Annotated[float, Field(ge=0, lt=1)]
    """Caps the model's own, since the rewrites do part of its job."""

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.robust import make_robust

        return make_robust(task, self)


class UnknownVectorSettings(SparsitySettings):
    rate: Share
    """The chance, each time it is met in training, that a word seen only once reads as unknown."""

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.unknown_vector import train_unknown_vector

        return train_unknown_vector(task, self)
