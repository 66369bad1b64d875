"""A model's answer as an utterance, with the fields that every model gives."""

import logging
from collections.abc import Sequence

from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Slot, Utterance

log = logging.getLogger(__name__)

EVEN = 0.5


def answer(
    text: str,
    intent: str,
    confidence: float,
    domain: str | None = None,
    slots: tuple[Slot, ...] = (),
    scope: tuple[float, float] | None = None,
) -> Utterance:
    """`scope` is a scope score and the least that is in scope. A model without one goes by its confidence."""
    named = is_out_of_scope(intent)
    score, threshold = scope or (1 - confidence if named else confidence, EVEN)
    fields = {"confidence": round(confidence, 6), "scope_score": round(score, 6)}
    return Utterance(text, intent, domain, slots, fields | {"out_of_scope": named or score < threshold})


def warn_of_unread(unread: Sequence[str]) -> None:
    """`unread` has an example from each text that holds something which the model cannot read."""
    if unread:
        log.warning(
            '%d of the texts hold characters that the model cannot read, as in "%.20s".', len(unread), unread[0]
        )
