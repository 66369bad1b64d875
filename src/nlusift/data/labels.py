"""What an intent's name means: which names are one label, and which stand for "none of these"."""

import re
from collections.abc import Iterable
from dataclasses import replace

from nlusift.data.utterance import INTENT_SEPARATOR, Utterance
from nlusift.data.words import fold

OUT_OF_SCOPE = "out_of_scope"
"""The intent of requests that are not served, where the training rows have no name of their own for it."""

_OUT_OF_SCOPE_KEYS = frozenset(
    {"outofscope", "oos", "outofdomain", "ood", "none", "nointent", "nonodesdetected", "irrelevant"}
    | {"fallback", "defaultfallbackintent", "fallbackintent", "amazon.fallbackintent"}
)


def label_key(label: str) -> str:
    """What two spellings of one label share: all but their case and spacing."""
    return re.sub(r"[\s_]+", "", fold(label))


def is_out_of_scope(intent: str) -> bool:
    """Whether an intent is one of the names that platforms and corpora give to requests outside all the others."""
    return label_key(intent.partition("/")[0]).replace("-", "") in _OUT_OF_SCOPE_KEYS


class Spellings:
    """Maps a label to the known one from which it differs only in case or spacing. Other labels stay as they are."""

    def __init__(self, known: Iterable[str | None]) -> None:
        self.known = {label for label in known if label}
        self._by_key: dict[str, str] = {}
        for label in sorted(self.known, reverse=True):
            self._by_key[label_key(label)] = label

    def __call__(self, label: str) -> str:
        return label if label in self.known else self._by_key.get(label_key(label), label)


class IntentSpellings(Spellings):
    """Also maps each part of `a#b`, and any name for "out of scope" to the known one."""

    def __init__(self, known: Iterable[str | None]) -> None:
        whole = {label for label in known if label}
        super().__init__(whole.union(*(label.split(INTENT_SEPARATOR) for label in whole)))
        names = sorted(filter(is_out_of_scope, whole), key=lambda name: (label_key(name) != "outofscope", name))
        self.out_of_scope = names[0] if names else OUT_OF_SCOPE
        """The intent to give a row that fits no other."""

    def __call__(self, label: str) -> str:
        if (known := super().__call__(label)) in self.known:
            return known
        if is_out_of_scope(label) and self.out_of_scope in self.known:
            return self.out_of_scope
        return INTENT_SEPARATOR.join(map(super().__call__, label.split(INTENT_SEPARATOR)))


class LabelAligner:
    """Respells rows' intents, domains and slot types as the reference rows (or a model's classes) spell them.

    A row whose source says that no intent fits gets the out-of-scope intent.
    """

    def __init__(
        self, reference: Iterable[Utterance] = (), *, intents: Iterable[str] = (), domains: Iterable[str] = ()
    ) -> None:
        rows = list(reference)
        self.intent = IntentSpellings([*intents, *(row.intent for row in rows)])
        self.domain = Spellings([*domains, *(row.domain for row in rows)])
        self.slot_type = Spellings(slot.type for row in rows for slot in row.slots)

    def __call__(self, row: Utterance) -> Utterance:
        intent = row.intent and self.intent(row.intent)
        if intent is None and row.no_intent:
            intent = self.intent.out_of_scope
        domain = row.domain and self.domain(row.domain)
        slots = tuple(replace(slot, type=self.slot_type(slot.type)) for slot in row.slots)
        if (intent, domain, slots) == (row.intent, row.domain, row.slots):
            return row
        return replace(row, intent=intent, domain=domain, slots=slots, no_intent=False)


def align_labels(rows: Iterable[Utterance], reference: Iterable[Utterance]) -> list[Utterance]:
    """The rows, with labels that differ from the reference's only in case or spacing spelt as the reference does."""
    return list(map(LabelAligner(reference), rows))


def join_aligned(files: Iterable[Iterable[Utterance]]) -> list[Utterance]:
    """Several files' rows, with each label spelt as in the first file that has it."""
    joined: list[Utterance] = []
    examples: dict[tuple[str | None, ...], Utterance] = {}
    for rows in files:
        aligner = LabelAligner(examples.values())
        part = [aligner(row) if examples and row.intent else row for row in rows]
        examples |= {(row.intent, row.domain, *(slot.type for slot in row.slots)): row for row in part}
        joined += part
    return joined
