"""The settings of every way to prune a vocabulary or to harden a model, and of their controls. Free of torch."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from nlusift.augment.rewriting import Rewriting
from nlusift.errors import UserError
from nlusift.models.settings import EncoderSettings, ModelSettings, NetworkSettings, RecurrentSettings
from nlusift.settings import Settings, Share
from nlusift.sparsity.pruning import Pruning

if TYPE_CHECKING:
    from nlusift.sparsity.task import Reduced, Sparsified, Task, TransformerTask


class SparsitySettings(Settings):
    """No sparsity: the trained model is the result."""

    name: str = "none"

    reads_pool: ClassVar[bool] = False
    """Whether the method learns from the pool's texts."""

    @property
    def needs_validation(self) -> bool:
        """Whether the method chooses by validation rows, which then must not be trained on."""
        return False

    def check(self, model: ModelSettings) -> None:
        if self.name == "none" or isinstance(model, RecurrentSettings):
            return
        if type(self).apply_to_transformer is SparsitySettings.apply_to_transformer:
            raise UserError(
                f"sparsity={self.name} works on a model's own word embeddings, which model={model.name} lacks; "
                "use model=att_birnn or model=slot_gated, or sparsity=compress, frequency or robust."
            )
        if not (isinstance(model, EncoderSettings) and isinstance(model, NetworkSettings)):
            raise UserError(
                f"sparsity={self.name} trains a network, which model={model.name} is not; use model=sentence."
            )

    def apply_to_transformer(self, task: "TransformerTask") -> "Reduced":
        raise NotImplementedError

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.task import Sparsified

        return Sparsified(task.network)


class SparseEmbSettings(Pruning, SparsitySettings):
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
    """How many words to keep; by default as many as SparseEmb does under the other settings.

    For a transformer, how many subword tokens; by default those of the training rows.
    """

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.frequency import most_frequent

        return most_frequent(task, self, self.size)

    def apply_to_transformer(self, task: "TransformerTask") -> "Reduced":
        from nlusift.sparsity.subword_pruning import prune_subwords

        return prune_subwords(task, "frequency", self.size, None, self.refit)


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
    ranking: Literal["frequency", "group_lasso"] = "frequency"
    """What decides which of a transformer's subword tokens stay."""

    @property
    def needs_validation(self) -> bool:
        return self.size is None

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.compress import compress

        return compress(task, self.size, self.max_loss, self.shared, self.refit)

    def apply_to_transformer(self, task: "TransformerTask") -> "Reduced":
        from nlusift.sparsity.subword_pruning import prune_subwords

        return prune_subwords(task, self.ranking, self.size, self.max_loss, self.refit)


class RobustSettings(SparsitySettings):
    reads_pool: ClassVar[bool] = True
    rewriting: Rewriting
    near_words: bool
    """Read an unknown word as the known word that is spelt most like it, the more surely the nearer it is."""
    dropout: Annotated[float, Field(ge=0, lt=1)]
    """Caps the model's own, since the rewrites do part of its job."""
    steps: PositiveInt = 1000
    """At most, for a transformer, which learns to give misspelt texts its own answers to the clean ones."""

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.robust import make_robust

        return make_robust(task, self.rewriting, self.dropout, near_words=self.near_words)

    def apply_to_transformer(self, task: "TransformerTask") -> "Reduced":
        from nlusift.sparsity.distil import self_distilled

        return self_distilled(task, self.steps)


class UnknownVectorSettings(SparsitySettings):
    rate: Share
    """The chance, each time it is met in training, that a word seen only once reads as unknown."""

    def apply(self, task: "Task") -> "Sparsified":
        from nlusift.sparsity.unknown_vector import train_unknown_vector

        return train_unknown_vector(task, self.rate)
