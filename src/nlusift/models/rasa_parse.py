"""A model's answers in the shape of Rasa's `/model/parse`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.models.protocol import Model

_RANKED = 10


def as_rasa(model: Model, answers: Sequence[Utterance]) -> list[dict[str, Any]]:
    """A text that is out of scope gets `nlu_fallback`, as from Rasa's FallbackClassifier."""
    rankings = [[{"name": row.intent, "confidence": row.extra["confidence"]}] for row in answers]
    if model.target == "intent":
        for ranking, scores in zip(rankings, model.class_probabilities([row.text for row in answers]), strict=True):
            best = np.argsort(-scores, kind="stable")[:_RANKED]
            ranking[:] = [{"name": model.classes[i], "confidence": round(float(scores[i]), 6)} for i in best]
    parsed = []
    for row, ranking in zip(answers, rankings, strict=True):
        if row.extra.get("out_of_scope") and not is_out_of_scope(row.intent or ""):
            ranking.insert(0, {"name": "nlu_fallback", "confidence": round(1 - row.extra["scope_score"], 6)})
        entities = [
            {"entity": slot.type, "start": slot.start, "end": slot.end, "value": row.value(slot), **slot.extra}
            for slot in row.slots
        ]
        parsed.append({"text": row.text, "intent": ranking[0], "entities": entities, "intent_ranking": ranking})
    return parsed
