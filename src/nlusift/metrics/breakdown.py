"""Precision, recall and F1 for each intent and each slot type."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nlusift.data.utterance import Utterance
from nlusift.metrics.comparable import comparable
from nlusift.metrics.counts import COUNT_COLUMNS, count, slot_spans

_INTENT_RIGHT = COUNT_COLUMNS.index("intent_right")


@dataclass(frozen=True)
class ClassScore:
    gold: int
    predicted: int
    right: int
    confused_with: str | None = None
    """For an intent, the commonest wrong answer to its rows."""

    @property
    def precision(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.gold + self.predicted) if self.right else 0.0

    def figures(self) -> dict[str, float | str]:
        confused = {"confused_with": self.confused_with} if self.confused_with else {}
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, "support": self.gold, **confused}


def by_intent(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> dict[str, ClassScore]:
    """For each intent of the gold rows, by name."""
    judged = [
        (truth.intent or "", guess.intent or "", count(truth, guess)[_INTENT_RIGHT])
        for truth, guess in comparable(gold, predicted)
    ]
    rows = Counter(intent for intent, _, _ in judged)
    right = Counter(intent for intent, _, is_right in judged if is_right)
    answers = Counter(intent if is_right else answer for intent, answer, is_right in judged)
    confusions = Counter((intent, answer) for intent, answer, is_right in judged if answer and not is_right)
    commonest = dict(pair for pair, _ in reversed(confusions.most_common()))
    return {name: ClassScore(rows[name], answers[name], right[name], commonest.get(name)) for name in sorted(rows)}


def by_slot_type(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> dict[str, ClassScore]:
    """For each slot type on either side, with its role where roles are scored."""
    spans = [(slot_spans(truth), slot_spans(guess)) for truth, guess in comparable(gold, predicted)]
    wanted = Counter(span[0] for truth, _ in spans for span in truth)
    found = Counter(span[0] for _, guess in spans for span in guess)
    right = Counter(span[0] for truth, guess in spans for span in truth & guess)
    return {name: ClassScore(wanted[name], found[name], right[name]) for name in sorted(wanted | found)}
