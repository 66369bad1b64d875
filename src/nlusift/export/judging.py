"""What a smaller model loses against its teacher, on rows that it did not distil on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nlusift.data.utterance import Utterance
from nlusift.metrics.comparable import rejected
from nlusift.metrics.counts import count_rows
from nlusift.metrics.scores import score
from nlusift.models.protocol import Model

LEAST_ROWS = 100
"""With fewer, one row is more than the point that is allowed by default."""

_TRUST = 0.6
"""The teacher's weight where the two disagree and no label says which is right."""
_SLOTS_LOST, _SLOTS_LOST_BY_DISTILLING = 0.2, 0.7
"""Of the slots on which they disagree. Rounding changes answers both ways, and a student's are mostly for the worse."""


@dataclass(frozen=True)
class Loss:
    intents: float
    margin: float
    """Half the width of the 95% interval of `intents`."""
    slots: float | None
    agreement: float
    """The share of the rows on which the two models give the same intent."""

    @property
    def worst(self) -> float:
        return max(self.intents, self.slots or 0.0)


class Judge:
    """With labelled rows the loss is measured. With texts alone it is estimated from where the models disagree."""

    def __init__(self, teacher: Model, rows: Sequence[Utterance], *, labelled: bool) -> None:
        answers = teacher.predict([row.text for row in rows])
        self.teacher, self.labelled, self.texts = teacher, labelled, [row.text for row in rows]
        self.scope_scores = [answer.extra["scope_score"] for answer in answers]
        # No intent is right for a text that is out of scope, so disagreeing on one loses nothing.
        pairs = [pair for pair in zip(rows, answers, strict=True) if labelled or not rejected(pair[1])]
        self.rows, self.answers = [row for row, _ in pairs], [answer for _, answer in pairs]

    def accuracy(self, answers: Sequence[Utterance]) -> float | None:
        return score("intent_acc", count_rows(self.rows, answers)) if self.labelled and self.rows else None

    def loss(self, student: Model, answers: Sequence[Utterance], *, distilled: bool) -> Loss:
        """`answers` are the student's to `rows`."""
        agree = np.array([ours.intent == theirs.intent for ours, theirs in zip(answers, self.answers, strict=True)])
        slots = None
        if self.labelled:
            before, after = (count_rows(self.rows, side) for side in (self.answers, answers))
            losses = (before["intent_right"] - after["intent_right"]).to_numpy()
            if before["slots_gold"].sum() and before["slots_predicted"].sum():
                slots = score("slot_f1", before) - score("slot_f1", after)
        else:
            losses = self._expected_losses(student, answers, agree)
        if slots is None and any(answer.slots for answer in self.answers):
            taught = [replace(answer, no_slots=True) for answer in self.answers]
            share = _SLOTS_LOST_BY_DISTILLING if distilled else _SLOTS_LOST
            slots = share * (1 - score("slot_f1", count_rows(taught, answers)))
        margin = 1.96 * float(np.std(losses)) / len(losses) ** 0.5
        return Loss(float(np.mean(losses)), margin, slots, float(agree.mean()))

    def _expected_losses(
        self, student: Model, answers: Sequence[Utterance], agree: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        """How much likelier the teacher's class is than the student's, by a blend of the two models' probabilities."""
        losses = np.zeros(len(answers))
        if texts := [row.text for row, same in zip(self.rows, agree, strict=True) if not same]:
            theirs, ours = (model.class_probabilities(texts) for model in (self.teacher, student))
            blend, rows = _TRUST * theirs + (1 - _TRUST) * ours, np.arange(len(texts))
            gaps = blend[rows, theirs.argmax(axis=1)] - blend[rows, ours.argmax(axis=1)]
            # A model whose classes are domains gives no probabilities of intents.
            losses[~agree] = gaps if self.teacher.target == "intent" else 2 * _TRUST - 1
        return losses
