"""A student's scope threshold. Its scores run higher than its teacher's, most of all on texts that are out of scope."""

import random
from collections.abc import Sequence

import numpy as np

from nlusift.models.protocol import Model
from nlusift.models.sentence import Sentence
from nlusift.sparsity.subwords import common_words

_PROBES = 300
_WORDS = 3000


def probes(teacher: Sentence, texts: Sequence[str], seed: int) -> list[str]:
    """Texts with anything from none to all of their words replaced, since a team's own are mostly in scope."""
    draw, words = random.Random(seed), common_words(teacher, texts)[:_WORDS]
    return [
        " ".join(draw.choice(words or [word]) if draw.random() < at / _PROBES else word for word in text.split())
        for at, text in enumerate(draw.choices(texts, k=_PROBES))
    ]


def scope_scores(model: Model, texts: Sequence[str]) -> list[float]:
    return [answer.extra["scope_score"] for answer in model.predict(texts)]


def matched(threshold: float, teachers: Sequence[float], students: Sequence[float]) -> float:
    """The threshold at which the student rejects as many of some texts as the teacher does at its own."""
    return float(np.quantile(students, np.mean(np.array(teachers) < threshold)))
