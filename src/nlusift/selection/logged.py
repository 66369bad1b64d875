"""The model in production, known only by its logged predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nlusift.data.duplicates import dedup_key
from nlusift.data.labels import LabelAligner
from nlusift.data.utterance import Target, Utterance
from nlusift.metrics.logged import RANKING, likeliest
from nlusift.models.protocol import Model


class LoggedModel:
    """Answers from the logs. A model of ours gives the embeddings, and answers for texts that the logs lack."""

    target: Target = "intent"

    def __init__(self, logged: Sequence[Utterance], stand_in: Model) -> None:
        self._stand_in, self._align = stand_in, LabelAligner(intents=stand_in.classes)
        self._logged = {dedup_key(row.text): row for row in logged if likeliest(row)}
        names = dict.fromkeys(name for row in self._logged.values() for name in self._ranking(row))
        self.classes = list(dict.fromkeys([*stand_in.classes, *names]))

    def knows(self, text: str) -> bool:
        return dedup_key(text) in self._logged

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._stand_in.embed(texts)

    def class_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """What the logged confidences leave over is shared among the other classes as the stand-in would share it."""
        ours, columns = self._stand_in.class_probabilities(texts), {name: at for at, name in enumerate(self.classes)}
        probabilities = np.pad(ours, ((0, 0), (0, len(columns) - ours.shape[1])))
        for row, text in zip(probabilities, texts, strict=True):
            if logged := self._logged.get(dedup_key(text)):
                ranking = self._ranking(logged)
                places, confidences = [columns[name] for name in ranking], np.array(list(ranking.values()))
                row[places] = 0
                row *= max(1 - confidences.sum(), 0) / max(row.sum(), 1e-9)
                row.clip(max=0.999 * confidences.min(), out=row)
                row[places] = confidences / max(confidences.sum(), 1)
        return probabilities

    def predict(self, texts: Sequence[str]) -> list[Utterance]:
        answers = self._stand_in.predict(texts)
        for index, text in enumerate(texts):
            if logged := self._logged.get(dedup_key(text)):
                intent, confidence = next(iter(self._ranking(logged).items()))
                guess = replace(logged, intent=intent, extra={"confidence": confidence})
                answers[index] = replace(guess, text=text, slots=logged.slots if logged.text == text else ())
        return answers

    def _ranking(self, row: Utterance) -> dict[str, float]:
        """A guess with no confidence counts as likelier than not."""
        ranking = row.extra.get(RANKING) or {likeliest(row): row.extra.get("confidence", 0.6)}
        return {self._align.intent(name): float(confidence) for name, confidence in ranking.items()}
