"""What was typed for an intent: a known one, a new one, a word for something else, or a likely mistake."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from nlusift.data.labels import OUT_OF_SCOPE, IntentSpellings, is_out_of_scope, label_key
from nlusift.data.utterance import INTENT_SEPARATOR
from nlusift.merge.answers import Answer, Verdict

_UNDECIDED = "skip skipped ignore unsure notsure unclear unknown ambiguous idk dontknow don'tknow n/a na null todo"
_WORDS: dict[str, Verdict] = dict.fromkeys(_UNDECIDED.split(), "skipped")
_WORDS |= dict.fromkeys(("remove", "removed", "delete", "drop"), "removed")
_TICKS = frozenset({"x", "y", "n", "ok", "yes", "no", "true", "false", "correct", "wrong", "keep", "same", "other"})
_TICKS |= {"junk", "noise", "garbage", "gibberish", "nonsense", "duplicate"}
"""What people write about a guess, rather than as an intent."""
_DELIBERATE_ROWS = 3
"""A name two letters from a known one, given to this many rows, is no typo."""


def resolve_intents(
    answers: Sequence[Answer], known: Iterable[str | None], new_intents: Collection[str]
) -> tuple[list[Answer], list[str]]:
    """The answers with their intents spelt as the training data spells them, and a sentence for each held back."""
    names = _Names(known, new_intents)
    # The commonest spelling of a new intent is taken for the right one.
    typed = Counter(answer.row.intent for answer in answers if answer.verdict == "label" and answer.row.intent)
    chosen = {answer.row.intent for answer in answers if answer.review}
    doubts = {}
    for name, rows in sorted(typed.most_common(), key=lambda item: item[0] not in chosen):
        if names.find(name) is None and names.verdict(name, typed=name not in chosen) == "label":
            if doubt := names.doubt(name, rows, typed=name not in chosen):
                doubts[name] = f"has the intent {name!r}, {doubt} If it is a new intent, add new_intents={name!r}."
            else:
                names.add(name)

    resolved, held = [], []
    for answer in answers:
        name = OUT_OF_SCOPE if answer.verdict == "out_of_scope" else answer.row.intent or ""
        if answer.verdict in ("skipped", "removed"):
            resolved.append(answer)
        elif intent := names.find(name):
            resolved.append(replace(answer, verdict="label", row=replace(answer.row, intent=intent)))
        elif name in doubts:
            held.append(answer.held(doubts[name]))
        else:
            resolved.append(replace(answer, verdict=names.verdict(name, typed=name not in chosen)))
    return resolved, held


class _Names:
    def __init__(self, known: Iterable[str | None], new_intents: Collection[str]) -> None:
        trained = IntentSpellings(known)
        self._spellings = IntentSpellings([*trained.known, *map(trained, new_intents)])
        self._spaced = not trained.known or any(" " in name for name in trained.known)

    def add(self, name: str) -> None:
        self._spellings = IntentSpellings([*self._spellings.known, self._spellings(name)])

    def find(self, name: str) -> str | None:
        known = self._spellings.known
        if known.issuperset((spelt := self._spellings(name)).split(INTENT_SEPARATOR)):
            return spelt
        alike = [other for other in known if _key(other) == _key(name)] if _key(name) else []
        return alike[0] if len(alike) == 1 else None

    def verdict(self, name: str, *, typed: bool) -> Verdict:
        """What a name that is not a known intent stands for."""
        if is_out_of_scope(name):
            return "out_of_scope"
        if not any(map(str.isalnum, name)):
            return "skipped"
        return _WORDS.get(_key(name), "label") if typed else "label"

    def doubt(self, name: str, rows: int, *, typed: bool) -> str | None:
        """Why an unknown name should not become an intent unasked."""
        others = [OUT_OF_SCOPE, *(sorted(self._spellings.known) if typed else ())]
        for part in name.split(INTENT_SEPARATOR):
            if self.find(part) is None and (near := next((one for one in others if _is_typo(part, one, rows)), None)):
                return f"which looks like a typo of {near}."
        if longer := sorted(one for one in self._spellings.known if one.startswith(f"{name}/")):
            return f"which lacks its second part, as in {longer[0]}."
        if "/" in name and all(map(self.find, name.split("/"))):
            return "which looks like a choice between intents."
        if not typed:
            return None
        if _key(name) in _TICKS or "?" in name or name.startswith(("=", "#")) or (" " in name and not self._spaced):
            return "which does not look like an intent's name."
        if name.replace(".", "", 1).isdecimal() and not any(one.isdecimal() for one in self._spellings.known):
            return "a number, where the others have names."
        return None


def _key(name: str) -> str:
    return label_key(name).replace("-", "").rstrip(".")


def _is_typo(name: str, known: str, rows: int) -> bool:
    typed, meant = _key(name), _key(known)
    if len(meant) < 4 or re.sub(r"\d", "", typed) == re.sub(r"\d", "", meant) != meant:  # faq_2 beside faq_1
        return False
    distance = OSA.distance(typed, meant, score_cutoff=2)
    negated = typed.endswith(meant) or meant.endswith(typed)  # unlock_card beside lock_card
    return distance <= 1 or (distance == 2 and len(meant) >= 8 and rows < _DELIBERATE_ROWS and not negated)
