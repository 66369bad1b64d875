"""What the training rows teach about slots besides their tags: roles, synonyms, and slots that are part of a word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel

from nlusift.data.utterance import SLOT_QUALIFIERS, Slot, Utterance
from nlusift.data.words import Span, fold, token_spans

_MARK = "\t"
"""Joins a slot's type, role and group into the one name that is tagged. No format lets a name hold it."""


def tagged(slots: Iterable[Slot]) -> list[Slot]:
    """The slots under their tags' names, in which a role or a group makes a type of its own."""
    names = ((slot, [slot.type, *(str(slot.extra.get(key) or "") for key in SLOT_QUALIFIERS)]) for slot in slots)
    return [replace(slot, type=_MARK.join(name).rstrip(_MARK)) for slot, name in names]


class SlotReader(BaseModel):
    """From tagged spans to slots as the training rows mark them."""

    values: dict[str, dict[str, Any]] = {}
    """By slot type, the value that a folded text stands for."""
    synonyms: dict[str, str] = {}
    """The same for any type, from the training files' lists of synonyms."""
    prefixes: dict[str, list[str]] = {}
    suffixes: dict[str, list[str]] = {}
    """By tag name, the starts and ends of words that are left outside the slot, as `pm` in `[7](hour)pm`."""

    @classmethod
    def of(cls, rows: Sequence[Utterance]) -> Self:
        votes: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        prefixes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        suffixes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for row in filter(lambda row: row.slots, rows):
            spans = token_spans(row.text)
            for slot, tag in zip(row.slots, tagged(row.slots), strict=True):
                if slot.extra.get("value") not in (None, row.value(slot)):
                    votes[slot.type][fold(row.value(slot))].append(slot.extra["value"])
                start, end = _widened(slot, spans)
                whole = row.text[start:end].lower()
                prefixes[tag.type].append((row.text[start : slot.start].lower(), whole))
                suffixes[tag.type].append((row.text[slot.end : end].lower()[::-1], whole[::-1]))
        ends = {name: [end[::-1] for end in _left_out(seen)] for name, seen in suffixes.items()}
        return cls(
            values={name: {text: max(v, key=v.count) for text, v in texts.items()} for name, texts in votes.items()},
            prefixes={name: found for name, seen in prefixes.items() if (found := _left_out(seen))},
            suffixes={name: found for name, found in ends.items() if found},
        )

    def __call__(self, text: str, spans: Iterable[Slot]) -> tuple[Slot, ...]:
        return tuple(self._read(text, spans))

    def _read(self, text: str, spans: Iterable[Slot]) -> Iterator[Slot]:
        for span in spans:
            start, end = span.start, span.end
            found = (len(a) for a in self.prefixes.get(span.type, ()) if text[start : end - 1].lower().startswith(a))
            start += next(found, 0)
            found = (len(a) for a in self.suffixes.get(span.type, ()) if text[start + 1 : end].lower().endswith(a))
            end -= next(found, 0)
            name, *qualifiers = span.type.split(_MARK)
            extra: dict[str, Any] = {
                key: value for key, value in zip(SLOT_QUALIFIERS, qualifiers, strict=False) if value
            }
            key = fold(text[start:end])
            if (value := self.values.get(name, {}).get(key, self.synonyms.get(key))) is not None:
                extra["value"] = value
            yield Slot(name, start, end, extra)


def _widened(slot: Slot, spans: Sequence[Span]) -> Span:
    """The whole words that a slot touches, which are what a model tags."""
    touched = [edge for start, end in spans if start < slot.end and end > slot.start for edge in (start, end)]
    return min([slot.start, *touched]), max([slot.end, *touched])


def _left_out(seen: Sequence[tuple[str, str]]) -> list[str]:
    """From pairs of an affix and its words: the affixes that are mostly outside the slot, longest first."""
    affixes = Counter(affix for affix, _ in seen if affix)
    usual = (affix for affix, n in affixes.items() if 2 * n > sum(whole.startswith(affix) for _, whole in seen))
    return sorted(usual, key=lambda affix: (-len(affix), affix))
