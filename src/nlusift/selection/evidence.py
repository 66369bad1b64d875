"""What a selection goes by."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from nlusift.attribution.attributed import Attributed
from nlusift.attribution.word_scores import WordScores
from nlusift.data.labels import LabelAligner
from nlusift.data.utterance import Target, Utterance
from nlusift.models.protocol import Model


class Encoder(Protocol):
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


@dataclass(frozen=True)
class Evidence:
    target: Target
    """The label that is a row's class."""
    scores: WordScores = field(default_factory=dict)
    """The word scores, all above zero."""
    attributed: Sequence[Attributed] = ()
    """The validation rows behind the scores, where they are at hand."""
    model: Model | None = None
    train: Sequence[Utterance] = ()
    """The rows that are labelled already."""
    out_of_scope: Sequence[str] = ()
    """Texts besides those rows that people have marked as out of scope."""
    encoder: Encoder | None = None
    """A pretrained sentence encoder that says which texts are alike. Without one, the model does."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoder = self.encoder or self.model
        assert encoder is not None
        return encoder.embed(texts)

    @cached_property
    def align(self) -> LabelAligner:
        """Spells a row's labels as the model, the word scores or the training rows do."""
        classes = [*(self.model.classes if self.model else ()), *(label for _, label in self.scores)]
        return LabelAligner(self.train, **{f"{self.target}s": classes})
