"""What a model adds to a pick. A guessed intent is a reason, and never stands in the label's place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nlusift.data.utterance import MODEL_LABELLED, Utterance
from nlusift.models.protocol import Model
from nlusift.selection.picks import Reasons

_ALTERNATIVES = 3


def with_guesses(rows: Sequence[Utterance], model: Model) -> list[tuple[Utterance, Reasons]]:
    """An unlabelled row stays as it is. A labelled one gets the domain and slots that it lacks and the model learns."""
    found = [(row, Reasons()) for row in rows]
    may_fill_slots = bool(getattr(getattr(model, "labels", None), "tags", True))
    asked = [
        index
        for index, row in enumerate(rows)
        if None in (row.intent, row.label(model.target)) or (may_fill_slots and not row.slots_marked)
    ]
    if not asked:
        return found
    guesses = dict(zip(asked, model.predict([rows[index].text for index in asked]), strict=True))
    fills_slots = any(guess.slots for guess in guesses.values())
    rivals = _rivals([rows[index].text for index in asked if rows[index].intent is None], model)
    for index, guess in guesses.items():
        row = rows[index]
        if row.intent is None:
            others = [name for name in rivals.get(row.text, ()) if name != guess.intent][:_ALTERNATIVES]
            reasons = Reasons(predicted=guess.intent, confidence=guess.extra.get("confidence"))
            found[index] = row, replace(reasons, alternatives=others or None, slots=guess.slots or None)
            continue
        filled = replace(row, domain=row.domain or guess.domain)
        if fills_slots and not row.slots_marked:
            filled = replace(filled, slots=guess.slots, no_slots=not guess.slots)
        if (filled.domain, filled.slots_marked) != (row.domain, row.slots_marked):
            found[index] = filled, Reasons(labels=MODEL_LABELLED)
    return found


def _rivals(texts: Sequence[str], model: Model) -> dict[str, list[str]]:
    """Each text's likeliest intents."""
    if not texts or model.target != "intent":
        return {}
    order = np.argsort(-model.class_probabilities(texts), axis=1, kind="stable")[:, : _ALTERNATIVES + 1]
    return dict(zip(texts, np.array(model.classes, dtype=object)[order].tolist(), strict=True))
