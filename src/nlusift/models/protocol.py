"""What any trained model offers. Free of torch; attribution alone needs more, the gradients of a `Network`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nlusift.data.formats.columns import listed
from nlusift.data.utterance import Target, Utterance
from nlusift.errors import UserError


@runtime_checkable
class Model(Protocol):
    @property
    def target(self) -> Target:
        """Which label the class head predicts: the domain for a model with several, else the intent."""

    @property
    def classes(self) -> Sequence[str]: ...

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The class head's probabilities, [texts, classes]."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A vector of length one for each text, [texts, size]. Texts that the model treats alike lie close."""

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        """One labelled utterance a text, in order, with `confidence` among its extra fields."""


class SavableModel(Model, Protocol):
    def save(self, folder: Path) -> None:
        """Write the files from which its settings' `load` makes it again. They must hold no pickle."""


def count_explainable(model: Model, rows: Sequence[Utterance]) -> int:
    """How many rows have a class that the model knows. None at all must not pass for a model without errors."""
    labels, classes = [row.label(model.target) for row in rows], set(model.classes)
    if count := sum(label in classes for label in labels):
        return count
    if not (given := sorted(set(filter(None, labels)))):
        raise UserError(
            f"The model predicts the {model.target}, and the labelled rows have none. "
            f"Add it, or name its column with columns.{model.target}=NAME."
        )
    raise UserError(
        f"The rows' {model.target}s ({listed(given)}) are none of the model's ({listed(model.classes)}). "
        "Name them alike; a Hugging Face classifier has its names under id2label in config.json."
    )
