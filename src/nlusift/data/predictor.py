"""What the torch-free layers may ask of a trained model."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nlusift.data.utterance import Target, Utterance


@runtime_checkable
class Predictor(Protocol):
    @property
    def target(self) -> Target:
        """Which label the class head predicts: the domain for a model with several, else the intent."""

    @property
    def classes(self) -> Sequence[str]: ...

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The class head's probabilities, [texts, classes]."""

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        """One labelled utterance a text, in order, with `confidence` among its extra fields."""
