"""Logistic regression on a frozen sentence encoder: the quickest model, and the baseline of fine-tuning."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from nlusift.data.utterance import Target, Utterance
from nlusift.models.answers import answer
from nlusift.models.labels import Labels
from nlusift.models.sentence import Sentence

_WEIGHTS_FILE = "regression.safetensors"


@dataclass
class SharedEncoder:
    """An encoder that remembers each text's embedding, for all the models of a process."""

    encoder: Sentence
    vectors: dict[str, NDArray[np.float32]] = field(default_factory=dict)

    _latest: ClassVar[dict[Hashable, "SharedEncoder"]] = {}

    @classmethod
    def of(cls, key: Hashable, load: Callable[[], Sentence]) -> "SharedEncoder":
        if key not in cls._latest:
            cls._latest = {key: cls(load())}
        return cls._latest[key]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if new := [text for text in texts if text not in self.vectors]:
            self.vectors.update(zip(new, self.encoder.embed(new), strict=True))
        return np.array([self.vectors[text] for text in texts]) if texts else self.encoder.embed([])

    def save(self, folder: Path) -> None:
        """The model's settings name it."""


@dataclass
class Frozen:
    encoder: Sentence | SharedEncoder
    labels: Labels
    weights: NDArray[np.float32]  # [intents, size]
    bias: NDArray[np.float32]  # [intents]
    target: Target = "intent"

    @classmethod
    def fit(cls, encoder: Sentence | SharedEncoder, train: Sequence[Utterance], inverse_penalty: float) -> Self:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=inverse_penalty, max_iter=1000)
        fitted.fit(encoder.embed([row.text for row in train]), [row.intent for row in train])
        weights, bias = fitted.coef_.astype(np.float32), fitted.intercept_.astype(np.float32)
        if len(weights) == 1:  # of two classes, the first has the logit 0
            weights, bias = np.concatenate([0 * weights, weights]), np.concatenate([0 * bias, bias])
        return cls(encoder, Labels(intents=fitted.classes_.tolist()), np.ascontiguousarray(weights), bias)

    @classmethod
    def restore(cls, encoder: Sentence | SharedEncoder, labels: Labels, folder: Path) -> Self:
        stored = load_file(folder / _WEIGHTS_FILE)
        return cls(encoder, labels, stored["weights"], stored["bias"])

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)
        save_file({"weights": self.weights, "bias": self.bias}, folder / _WEIGHTS_FILE)

    @property
    def classes(self) -> list[str]:
        return self.labels.intents

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.encoder.embed(texts)

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(softmax(self.embed(texts) @ self.weights.T + self.bias, axis=1))

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        rows = zip(texts, self.class_probabilities(texts), strict=True)
        return [answer(text, self.classes[scores.argmax()], float(scores.max())) for text, scores in rows]
