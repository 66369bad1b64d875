"""Slots that are given by their offsets, by their words, or by both.

Tools count offsets in code points or in UTF-16 units, with the end inside the slot or past it. Where a slot has its
words too, they decide, so it survives an edit of the text. Faults are raised as `ValueError`.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nlusift.data.utterance import Slot
from nlusift.data.words import Span, token_spans

_TYPE_KEYS = ("type", "entity", "slot", "label", "labels", "category", "entityName", "slot_name", "name", "tag")
_OFFSET_KEYS = (
    # The start's key, the end's, what to add to the end, and whether they surely count UTF-16 units.
    ("start", "end", 0, False),
    ("start_offset", "end_offset", 0, False),
    ("startOffset", "endOffset", 0, False),
    ("start", "exclusive_end", 0, False),
    ("startPos", "endPos", 1, True),
    ("startIndex", "endIndex", 1, True),
    ("offset", "length", 0, True),
)
_SIMILAR = 75
"""How like its old words, in percent, a slot's edited words must be."""


@dataclass(frozen=True)
class _Mark:
    type: str
    span: Span | None
    extra: dict[str, Any]
    words: str | None = None
    whole: bool = False
    """Whether `words` are known to be whole words, as in the CSV files that nlusift writes."""
    utf16: bool | None = None


def placed_slots(
    items: Sequence[Any] | dict[str, Any], text: str, tokens: Sequence[Span] | None, unplaced: list[str]
) -> tuple[Slot, ...]:
    """The slots in a list, or in a dictionary by type. A value that the text lacks goes to `unplaced`."""
    if isinstance(items, list) and all(_is_ours(item, text) for item in items):
        return tuple(Slot(item["type"], item["start"], item["end"]) for item in items)
    marks = [mark for item in _listed(items) for mark in _marks(item, tokens)]
    utf16 = _counts_utf16([mark.span for mark in marks if mark.span and mark.utf16 is None], text)
    slots: list[Slot] = []
    moved: dict[Span, Span] = {}
    for mark in marks:
        if mark.span is None:
            span = _found(mark.words or "", text, 0, [(slot.start, slot.end) for slot in slots], whole=False)
        else:
            span = moved[mark.span] = moved.get(mark.span) or _anchored(mark, mark.span, text, moved, utf16=utf16)
        if span:
            slots.append(Slot(mark.type, *span, mark.extra))
        else:
            unplaced.append(f"{mark.type}: {mark.words}")
    return tuple(slots)


def is_span(item: Any) -> bool:
    """Whether an item of a list has a slot's offsets."""
    if isinstance(item, dict):
        return any(first in item and second in item for first, second, _, _ in _OFFSET_KEYS)
    return isinstance(item, list) and len(item) == 3 and _whole(item[1]) is not None


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def on_word_edges(span: Span, text: str) -> bool:
    starts, ends = _word_edges(text)
    return span[0] in starts and span[1] in ends


@functools.lru_cache(maxsize=1)  # A text is asked about once for each of its slots.
def _word_edges(text: str) -> tuple[set[int], set[int]]:
    tokens = token_spans(text)
    return {start for start, _ in tokens}, {end for _, end in tokens}


def wrong_shape(value: Any) -> ValueError:
    return ValueError(
        f'cannot read the slot {str(value)[:80]}. Write slots as [{{"type": "genre", "start": 5, "end": 9}}], '
        "or pass columns.slots= with no name if this column holds something else."
    )


def _is_ours(item: Any, text: str) -> bool:
    """Whether a slot is just as nlusift writes one, which needs none of the care below."""
    if type(item) is not dict or len(item) != 3 + ("words" in item):
        return False
    kind, start, end = item.get("type"), item.get("start"), item.get("end")
    if not (type(kind) is str and kind.isascii() and kind == kind.strip() != "" and type(start) is type(end) is int):
        return False
    if not 0 <= start < end <= len(text):
        return False
    # Words that stand once in the text, between spaces and where they stood, have not moved.
    words = item.get("words")
    return words is None or (text[start:end] == words and text.count(words) == 1 and f" {words} " in f" {text} ")


def _listed(items: Sequence[Any] | dict[str, Any]) -> Iterator[Any]:
    if not isinstance(items, dict):
        yield from items
        return
    for kind, values in items.items():
        for value in values if isinstance(values, list) else [values]:
            if value not in (None, ""):
                yield value | {"type": kind} if isinstance(value, dict) else {"type": kind, "text": str(value)}


def _marks(item: Any, tokens: Sequence[Span] | None) -> Iterator[_Mark]:
    fields = item
    if isinstance(item, list) and len(item) == 3:
        keys = ("label", "start", "end") if _whole(item[0]) is None else ("start", "end", "label")
        fields = dict(zip(keys, item, strict=True))
    given = {name: value for name, value in fields.items() if value is not None} if isinstance(fields, dict) else {}
    key = next((key for key in _TYPE_KEYS if key in given), "type")
    kinds = given.pop(key, None)
    kinds = kinds if isinstance(kinds, list) else [kinds]
    whole = "words" in given
    words = given.pop("words" if whole else "text", None)
    children = given.pop("children", None)
    span, utf16 = _span(given, tokens if words is None else None)
    if words is None and span is None and isinstance(given.get("value"), str):
        words = given.pop("value")
    if (span is None and words is None) or not all(isinstance(kind, str | int) and str(kind).strip() for kind in kinds):
        raise wrong_shape(item)
    for kind in kinds:
        name = unicodedata.normalize("NFC", str(kind).strip())
        in_utf16 = True if utf16 else False if key == "type" else None  # our own key: always code points
        yield _Mark(name, span, given, None if words is None else str(words), whole, in_utf16)
    for child in children if isinstance(children, list) else ():
        yield from _marks(child, tokens)


def _span(given: dict[str, Any], tokens: Sequence[Span] | None) -> tuple[Span | None, bool]:
    """Take a slot's offsets out of its fields."""
    for first, second, past, utf16 in _OFFSET_KEYS:
        if first in given and second in given:
            raw = {key: given.pop(key) for key in (first, second)}
            start, end = map(_whole, raw.values())
            if start is None or end is None:
                raise wrong_shape(raw)
            return (start, end + (start if second == "length" else past)), utf16
    key = "location" if "location" in given else "span"
    listed = given[key] if isinstance(given.get(key), list) else []
    places = [at for each in listed if (at := _whole(each)) is not None]
    if not places or len(places) < len(listed):
        return None, False
    del given[key]
    if tokens and key == "span" and all(0 <= at < len(tokens) for at in places):  # SLURP numbers the tokens
        return (tokens[min(places)][0], tokens[max(places)][1]), False
    return (places[0], places[-1]), False


def _anchored(mark: _Mark, span: Span, text: str, moved: dict[Span, Span], *, utf16: bool) -> Span:
    """Where a slot with offsets stands. `moved` has the new places of the slots before it."""
    in_units = _from_utf16(span, text)
    readings = [in_units, span] if mark.utf16 or (utf16 and mark.utf16 is None) else [span, in_units]
    expected = mark.extra.get("value") if mark.words is None else mark.words
    if isinstance(expected, str):
        # A `value` may be a synonym, so it is evidence of the units only.
        inclusive = [] if mark.words is None or mark.whole else [(start, end + 1) for start, end in readings]
        spellings = (_bare(expected), _bare(expected.replace("\\n", "")))  # Label Studio spells out a line break
        for start, end in (*readings, *inclusive):
            fits = 0 <= start < end <= len(text) and _bare(text[start:end]) in spellings
            if fits and (start, end) not in moved.values() and (not mark.whole or on_word_edges((start, end), text)):
                return start, end
    if mark.words is not None:
        near = span[0] + next((new[0] - old[0] for old, new in reversed(moved.items())), 0)
        if found := _found(mark.words, text, near, list(moved.values()), whole=mark.whole):
            return found
        raise ValueError(
            f'the slot {mark.type} is "{mark.words[:40]}", which is not in the text "{text[:60]}". '
            "If the text was edited, give the slot its new words."
        )
    if not 0 <= readings[0][0] < readings[0][1] <= len(text):
        raise ValueError(
            f"the slot {mark.type} runs from {span[0]} to {span[1]}, in a text of {len(text)} characters. "
            "Offsets count characters from 0, and end is just past the slot's last."
        )
    return readings[0]


def _found(words: str, text: str, near: int, taken: Sequence[Span], *, whole: bool) -> Span | None:
    """The best place of some words in a text: one that is free, then one on word edges, then the nearest."""
    pattern = r"\s*".join(map(re.escape, "".join(words.split())))
    spans = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []
    tokens = token_spans(text)
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    if whole:
        spans = [span for span in spans if span[0] in starts and span[1] in ends] or _similar(words, text, tokens)

    def rank(span: Span) -> tuple[bool, bool, int]:
        overlaps = any(span[0] < end and start < span[1] for start, end in taken)
        return overlaps, span[0] not in starts or span[1] not in ends, abs(span[0] - near)

    return min(spans, key=rank, default=None)


def _similar(words: str, text: str, tokens: Sequence[Span]) -> list[Span]:
    """The runs of tokens that are most like some words, as after a typo in them was fixed."""
    from rapidfuzz.fuzz import ratio

    longest = len(token_spans(words)) + 1
    runs = [(start, end) for at, (start, _) in enumerate(tokens) for _, end in tokens[at : at + longest]]
    scores = [ratio(_bare(words), _bare(text[start:end])) for start, end in runs]
    best = max([_SIMILAR, *scores])
    return [run for run, score in zip(runs, scores, strict=True) if score == best]


def _counts_utf16(spans: Sequence[Span], text: str) -> bool:
    """Whether offsets of unknown units fit the text's words better as UTF-16, which browsers count in."""
    if not spans or text.isascii() or utf16_length(text) == len(text):
        return False
    tokens = token_spans(text)
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}

    def fit(reading: Sequence[Span]) -> int:
        return sum((start in starts) + (end in ends) - (2 if end > len(text) else 0) for start, end in reading)

    return fit([_from_utf16(span, text) for span in spans]) > fit(spans)


def _from_utf16(span: Span, text: str) -> Span:
    if text.isascii():
        return span
    wide = [match.start() + count for count, match in enumerate(re.finditer("[\U00010000-\U0010ffff]", text))]
    start, end = (offset - sum(at + 1 < offset for at in wide) for offset in span)
    return start, end


def _bare(text: str) -> str:
    return "".join(text.split()).casefold()


def _whole(value: Any) -> int | None:
    match = re.fullmatch(r"(-?[0-9]{1,9})(\.0)?", str(value))
    return int(match[1]) if match else None
