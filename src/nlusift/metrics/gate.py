"""Whether a new model is worse than an old one beyond chance, from which rows each gets right.

Two seeds of one model disagree on some rows, about as often one way as the other. So the rows that the new model
fixes show how many it may break by chance.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import betainc

WHOLE_LEVEL = 0.005
INTENTS_LEVEL = 0.02
EMPTIED_LEVEL = 0.015
"""The chances of a false alarm: on the whole (for the intents, and again for the slots), in any intent, and by any
intent that loses all its rows."""

JUDGED_LOSS = 0.3
"""An intent has too few rows to judge if losing this share of them could be chance."""

_PRIOR = 4.0
"""The weight, in rows, of the other intents' rate of change.."""
_SWING = 1.3
"""A seed moves the border between two intents, and with it several rows at once: up to this many times √rows."""
_NEXT_ROW = 0.35
"""The chance that a seed which breaks one of an intent's rows breaks another too."""
_ALWAYS_EMPTIED = 5


@dataclass(frozen=True)
class Change:
    """Of one intent's rows, or of all."""

    rows: int
    old_right: int
    broken: int
    fixed: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[bool, bool]]) -> "Change":
        """From whether the old and the new model get each row right."""
        broken, fixed = pairs.count((True, False)), pairs.count((False, True))
        return cls(len(pairs), sum(old for old, _ in pairs), broken, fixed)

    @property
    def new_right(self) -> int:
        return self.old_right - self.broken + self.fixed

    @property
    def drop(self) -> float:
        return (self.broken - self.fixed) / self.rows


@dataclass(frozen=True)
class Judgement:
    whole: Change
    intents: dict[str, Change]
    whole_is_worse: bool
    worse: list[str]
    emptied: list[str]
    """The intents in which the old model got rows right and the new one gets none."""
    too_few: list[str]

    @property
    def failed(self) -> bool:
        return self.whole_is_worse or bool(self.worse or self.emptied)


def judge(intents: Sequence[str], old: Sequence[bool], new: Sequence[bool], max_drop: float) -> Judgement:
    """A loss counts if it is greater than `max_drop`, and too great for chance."""
    pairs = [(bool(before), bool(after)) for before, after in zip(old, new, strict=True)]
    grouped = defaultdict(list)
    for intent, pair in zip(intents, pairs, strict=True):
        grouped[intent].append(pair)
    whole, changes = Change.of(pairs), {intent: Change.of(grouped[intent]) for intent in sorted(grouped)}
    rates = {intent: _chance_rate(whole, own) for intent, own in changes.items()}

    # An intent whose rows could never show a loss needs no share of the level (Tarone 1990).
    least = sorted(_p_value(own.rows, own.old_right, 0, rates[intent]) for intent, own in changes.items())
    level = INTENTS_LEVEL / next(k for k in range(1, len(least) + 1) if sum(p <= INTENTS_LEVEL / k for p in least) <= k)

    worse, too_few = [], []
    for intent, own in changes.items():
        if own.drop > max_drop and _p_value(own.rows, own.broken, own.fixed, rates[intent]) <= level:
            worse.append(intent)
        elif _p_value(own.rows, math.ceil(max(JUDGED_LOSS, max_drop) * own.rows), 0, rates[intent]) > level:
            too_few.append(intent)
    emptied = [intent for intent, own in changes.items() if _is_emptied(own, list(changes.values()), rates[intent])]
    return Judgement(
        whole,
        changes,
        whole.drop > max_drop and sign_test(whole.broken, whole.fixed) <= WHOLE_LEVEL,
        [intent for intent in worse if intent not in emptied],
        emptied,
        [intent for intent in too_few if intent not in emptied],
    )


def sign_test(broken: int, fixed: int) -> float:
    """The chance of so many broken rows, if a changed row were as likely to be fixed (McNemar's exact test)."""
    return float(betainc(broken, fixed + 1, 0.5)) if broken else 1.0


def _chance_rate(whole: Change, own: Change) -> float:
    """The share of the other intents' rows that chance breaks. A real gain or loss adds to one direction only."""
    return (min(whole.broken - own.broken, whole.fixed - own.fixed) + 1) / (whole.rows - own.rows + 2)


def _p_value(rows: int, broken: int, fixed: int, rate: float) -> float:
    """A sign test that also knows how seldom rows change in the other intents.

    Broken and fixed rows are Poisson counts with one mean, which has a gamma prior centred on `rate * rows`. Given the
    fixed rows, the broken ones are then negative binomial.
    """
    if broken - fixed <= _SWING * math.sqrt(rows):
        return 1.0
    return float(betainc(broken, fixed + _PRIOR, 1 / (_PRIOR / (rate * rows) + 2)))


def _is_emptied(own: Change, changes: Sequence[Change], rate: float) -> bool:
    """Among many intents of a row or two, chance empties some."""
    if own.new_right or own.old_right < 2:
        return False
    as_surprising = sum(other.old_right >= own.old_right and other.old_right < _ALWAYS_EMPTIED for other in changes)
    return as_surprising * rate * _NEXT_ROW ** (own.old_right - 1) <= EMPTIED_LEVEL
