"""The settings of every model and of its training. Free of torch."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from nlusift.data.utterance import Utterance
from nlusift.models import hub, language
from nlusift.models.card import Card
from nlusift.models.labels import Labels
from nlusift.models.protocol import Model, SavableModel
from nlusift.models.runtime_settings import RuntimeSettings as RuntimeSettings
from nlusift.settings import Settings, Share

if TYPE_CHECKING:
    from nlusift.models.frozen import SharedEncoder
    from nlusift.models.network import Network
    from nlusift.models.recurrent import Recurrent
    from nlusift.models.sentence import Sentence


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
    typos: Share = 0.0
    """The chance that a row gets a typo, drawn afresh in each pass."""
    adversarial: NonNegativeFloat = 0.0
    """How far each row's embeddings are moved against the model before it learns from them (Miyato et al. 2017)."""

    def least_steps(self, intents: int, slots: bool) -> int:
        return self.steps + self.steps_per_intent * intents

    def passes(self, batches: int, intents: int, *, slots: bool = False) -> int:
        steps = self.least_steps(intents, slots)
        return self.epochs or min(max(math.ceil(steps / batches), self.min_epochs), self.max_epochs)

    def shortened(self, share: float) -> "TrainingConfig":
        values = self.model_dump(include=set(TrainingConfig.model_fields))
        lengths = ("epochs", "steps", "steps_per_intent", "min_epochs", "max_epochs")
        return TrainingConfig(**values | {name: math.ceil(share * values[name]) for name in lengths if values[name]})


class ModelSettings(Settings, ABC):
    """What a run needs of any model. Subclass `EstimatorSettings` or `NetworkSettings`."""

    name: str

    needs_validation: ClassVar[bool] = False
    """Whether validation rows choose its weights."""

    @property
    def label(self) -> str:
        """The model's name in tables."""
        return self.name

    @property
    def fills_slots(self) -> bool:
        return False

    def settled(self, train: Sequence[Utterance]) -> Self:
        """The settings with whatever they leave to the training rows filled in."""
        return self

    def identity(self, train: Sequence[Utterance], *, download: bool = True) -> dict[str, Any]:
        """What the model starts from besides its settings, and which may change between runs."""
        return {}

    def notes(self, train: Sequence[Utterance]) -> list[str]:
        """What a user should know about this model on these rows."""
        if self.fills_slots or not any(row.slots for row in train):
            return []
        return [f"model={self.label} ignores the slots that the training rows mark; model=sentence learns them."]

    @abstractmethod
    def load(self, folder: Path, runtime: RuntimeSettings) -> Model:
        """The model that its `save` wrote into the folder."""


class EstimatorSettings(ModelSettings, ABC):
    """A model that trains itself, with or without torch."""

    @abstractmethod
    def fit(self, train: Sequence[Utterance], seed: int, runtime: RuntimeSettings) -> SavableModel: ...


class NetworkSettings(ModelSettings, TrainingConfig, ABC):
    """A torch network, which Lightning trains and Integrated Gradients explains."""

    max_length: Annotated[int, Field(ge=8)] = 128
    """Longer texts are read in windows of this many subword tokens, whose class logits are averaged."""

    needs_validation: ClassVar[bool] = True

    @abstractmethod
    def build(self, train: Sequence[Utterance]) -> "Network":
        """An untrained network for these rows' labels."""

    @abstractmethod
    def restore(self, folder: Path) -> "Network": ...

    def load(self, folder: Path, runtime: RuntimeSettings) -> "Network":
        import torch

        from nlusift.models.runtime import place

        with torch.inference_mode(False):  # weights made under a caller's could never be explained
            return place(self.restore(folder), runtime)


class EncoderSettings(ModelSettings, ABC):
    encoder: str
    """A Hugging Face model's name or folder, or `auto` for a sentence encoder that knows the rows' language."""

    def encoder_for(self, train: Sequence[Utterance]) -> str:
        return language.encoder_for(tuple(row.text for row in train)) if self.encoder == "auto" else self.encoder

    def settled(self, train: Sequence[Utterance]) -> Self:
        return self.model_copy(update={"encoder": self.encoder_for(train)})

    def folder_for(self, train: Sequence[Utterance]) -> Path:
        return hub.locate(self.encoder_for(train))

    def identity(self, train: Sequence[Utterance], *, download: bool = True) -> dict[str, Any]:
        encoder = self.encoder_for(train)
        return {"encoder": encoder, "revision": hub.revision(encoder, download=download)}

    def notes(self, train: Sequence[Utterance]) -> list[str]:
        notes = super().notes(train)
        if self.encoder == "auto":
            found = ", ".join(language.languages(tuple(row.text for row in train)))
            notes.append(f"The encoder is {self.encoder_for(train)}, for the training rows' language ({found}).")
        return notes


class ClassifierSettings(EncoderSettings, NetworkSettings):
    def build(self, train: Sequence[Utterance]) -> "Network":
        from nlusift.models.classifier import Classifier

        return Classifier.build(self.folder_for(train), train, self.max_length).reading(train)

    def restore(self, folder: Path) -> "Network":
        from nlusift.models.classifier import Classifier

        return Classifier.restore(folder, self.max_length)


class IcNerSettings(EncoderSettings, NetworkSettings):
    head_size: PositiveInt = 256
    head_lr: PositiveFloat = 1e-3
    """The heads start from nothing, and so learn at a rate of their own."""
    dropout: Share = 0.1

    @property
    def fills_slots(self) -> bool:
        return True

    def build(self, train: Sequence[Utterance]) -> "Network":
        from nlusift.models.ic_ner import IcNer

        return IcNer(self, Labels.of(train, slots=True, domains=True), self.folder_for(train)).reading(train)

    def restore(self, folder: Path) -> "Network":
        from nlusift.models.ic_ner import IcNer

        return IcNer.restore(self, folder)


class SentenceEncoderSettings(EncoderSettings, ABC):
    encoder: str = "auto"
    prompt: str | None = None
    """What stands before every text; by default the encoder's own prompt, if it has one."""
    max_length: Annotated[int, Field(ge=8)] = 128

    def pretrained(self, train: Sequence[Utterance], labels: Labels) -> "Sentence":
        from nlusift.models.sentence import Sentence

        name = self.encoder_for(train)
        return Sentence.pretrained(labels, hub.locate(name), name, self.prompt, self.max_length).reading(train)


class SentenceSettings(SentenceEncoderSettings, NetworkSettings):
    head_lr: PositiveFloat = 1e-3
    scale: PositiveFloat = 12.0
    """Turns cosines into logits during training. Predictions have a calibrated scale."""
    label_smoothing: Share = 0.05
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """In the encoder, in place of its own."""
    slot_steps: NonNegativeInt = 0
    """The least number of steps where slots are marked, since their head starts from nothing."""

    needs_validation: ClassVar[bool] = False

    @property
    def fills_slots(self) -> bool:
        return True

    def least_steps(self, intents: int, slots: bool) -> int:
        return max(super().least_steps(intents, slots), self.slot_steps if slots else 0)

    def build(self, train: Sequence[Utterance]) -> "Sentence":
        return self._tuned(self.pretrained(train, Labels.of(train, slots=True)))

    def restore(self, folder: Path) -> "Sentence":
        from nlusift.models.sentence import Sentence

        return self._tuned(Sentence.restore(Card.read(folder).labels, folder, self.max_length))

    def _tuned(self, network: "Sentence") -> "Sentence":
        network.training_scale, network.smoothing, network.head_lr = self.scale, self.label_smoothing, self.head_lr
        network.set_dropout(self.dropout)
        return network


class FrozenSettings(SentenceEncoderSettings, EstimatorSettings):
    inverse_penalty: PositiveFloat = 100.0
    """scikit-learn's `C`."""
    share_encoder: bool = False
    """For large sweeps: a process embeds each text once, and a saved model names its encoder and holds no copy."""

    def fit(self, train: Sequence[Utterance], seed: int, runtime: RuntimeSettings) -> SavableModel:
        from nlusift.models.frozen import Frozen

        encoder = self._shared(train, runtime) if self.share_encoder else self.load_encoder(train, runtime)
        return Frozen.fit(encoder, train, self.inverse_penalty)

    def load_encoder(self, train: Sequence[Utterance], runtime: RuntimeSettings) -> "Sentence":
        """The encoder as it was pretrained, for its `embed`."""
        from nlusift.models.runtime import place

        return place(self.pretrained(train, Labels(intents=[])), runtime)

    def load(self, folder: Path, runtime: RuntimeSettings) -> Model:
        from nlusift.models.frozen import Frozen
        from nlusift.models.runtime import place
        from nlusift.models.sentence import Sentence

        if self.share_encoder:
            return Frozen.restore(self._shared([], runtime), Card.read(folder).labels, folder)
        encoder = place(Sentence.restore(Labels(intents=[]), folder, self.max_length), runtime)
        return Frozen.restore(encoder, Card.read(folder).labels, folder)

    def _shared(self, train: Sequence[Utterance], runtime: RuntimeSettings) -> "SharedEncoder":
        from nlusift.models.frozen import SharedEncoder

        settings = self.settled(train)
        return SharedEncoder.of((settings, runtime), lambda: settings.load_encoder([], runtime))


class RecurrentSettings(NetworkSettings, ABC):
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

    @property
    def fills_slots(self) -> bool:
        return self.joint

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
