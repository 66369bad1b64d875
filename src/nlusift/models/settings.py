"""The settings of every model, of its training, and of the machine it runs on. Free of torch."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from nlusift.data.utterance import Utterance
from nlusift.settings import Settings, Share

if TYPE_CHECKING:
    from nlusift.models.network import Network
    from nlusift.models.recurrent import Recurrent


class RuntimeSettings(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """Of training. `auto` is mixed bf16 where the hardware has it and it is faster, and fp32 elsewhere."""
    threads: PositiveInt | None = None
    progress: bool = True


class TrainingConfig(Settings):
    epochs: PositiveInt | None = None
    """Passes over the training rows. By default, as many as make the steps below, within the two bounds."""
    steps: NonNegativeInt = 0
    steps_per_intent: NonNegativeInt = 0
    min_epochs: PositiveInt = 1
    max_epochs: PositiveInt = 100
    batch_size: PositiveInt
    lr: PositiveFloat
    """The peak rate, reached after `warmup` and falling linearly to zero."""
    warmup: Share = 0.0
    weight_decay: NonNegativeFloat = 0.0
    clip: PositiveFloat = 1.0
    patience: PositiveInt | None = None
    """Stop after this many validations without a better score. The best weights are kept either way."""

    def passes(self, batches: int, intents: int) -> int:
        steps = self.steps + self.steps_per_intent * intents
        return self.epochs or min(max(math.ceil(steps / batches), self.min_epochs), self.max_epochs)

    def shortened(self, share: float) -> "TrainingConfig":
        values = self.model_dump(include=set(TrainingConfig.model_fields))
        lengths = ("epochs", "steps", "steps_per_intent", "min_epochs", "max_epochs")
        return TrainingConfig(**values | {name: math.ceil(share * values[name]) for name in lengths if values[name]})


class ModelSettings(TrainingConfig, ABC):
    name: str
    max_length: Annotated[int, Field(ge=8)] = 128
    """Longer texts are read in windows of this many subwords, whose class logits are averaged."""

    @property
    def label(self) -> str:
        """The model's name in tables."""
        return self.name

    @property
    def weight_files(self) -> Sequence[Path]:
        """The user's files that the model starts from, which may change between runs."""
        return ()

    @abstractmethod
    def build(self, train: Sequence[Utterance]) -> "Network":
        """An untrained network for these rows' labels."""

    @abstractmethod
    def restore(self, folder: Path) -> "Network": ...


class EncoderSettings(ModelSettings, ABC):
    encoder: str
    """A Hugging Face model's name, or its folder."""

    @property
    def weight_files(self) -> Sequence[Path]:
        return sorted(path for path in Path(self.encoder).expanduser().glob("*") if path.is_file())


class ClassifierSettings(EncoderSettings):
    def build(self, train: Sequence[Utterance]) -> "Network":
        from nlusift.models.classifier import Classifier

        return Classifier.build(self, train)

    def restore(self, folder: Path) -> "Network":
        from nlusift.models.classifier import Classifier

        return Classifier.restore(folder, self.max_length)


class IcNerSettings(EncoderSettings):
    head_size: PositiveInt = 256
    head_lr: PositiveFloat = 1e-3
    """The heads start from nothing, and so learn at a rate of their own."""
    dropout: Share = 0.1

    def build(self, train: Sequence[Utterance]) -> "Network":
        from nlusift.models.ic_ner import IcNer

        return IcNer.build(self, train)

    def restore(self, folder: Path) -> "Network":
        from nlusift.models.ic_ner import IcNer

        return IcNer.restore(self, folder)


class RecurrentSettings(ModelSettings, ABC):
    joint: bool = True
    """Fill slots as well as detect the intent."""
    embedding_size: PositiveInt
    hidden_size: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5
    slot_weight: PositiveFloat = 1.0
    """The weight of an utterance's mean slot loss beside its intent loss."""

    @property
    def label(self) -> str:
        return self.name if self.joint else f"{self.name}-int"

    def build(self, train: Sequence[Utterance]) -> "Recurrent":
        return self.network_class().build(self, train)

    def restore(self, folder: Path) -> "Recurrent":
        return self.network_class().restore(self, folder)

    @abstractmethod
    def network_class(self) -> type["Recurrent"]: ...


class AttBiRnnSettings(RecurrentSettings):
    def network_class(self) -> type["Recurrent"]:
        from nlusift.models.att_birnn import AttBiRnn

        return AttBiRnn


class SlotGatedSettings(RecurrentSettings):
    attention: Literal["full", "intent"] = "full"

    @property
    def label(self) -> str:
        return f"{self.name}-intent_attention" if self.joint and self.attention == "intent" else super().label

    def network_class(self) -> type["Recurrent"]:
        from nlusift.models.slot_gated import SlotGated

        return SlotGated
