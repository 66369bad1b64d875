"""The ways in which files mark slots: offsets, a tag a word, or MASSIVE's `[type : value]`.

Faults are raised as `ValueError`, for the reader to add the place.
"""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import from_json

from nlusift.data.tags import OUTSIDE, slots_of
from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import Span

_TYPE_KEYS = ("type", "entity", "slot", "label")
_BIO_PREFIXES = {"B-": "B-", "I-": "I-", "S-": "B-", "U-": "B-", "E-": "I-", "L-": "I-"}
_WORD = re.compile(r"\S+")
_MASSIVE = re.compile(r"\[([^\[\]:]+) : ([^\[\]]+)\]")


def read_slots(value: Any, text: str) -> tuple[Slot, ...]:
    """The slots in a record's slots field, whichever way it marks them."""
    if isinstance(value, str):
        value = value.strip()
        if value == text.strip() != OUTSIDE:
            return ()
        if re.match(r"\[\s*[{\"\]]", value):
            value = parse_json(value, "the slots")
        elif _MASSIVE.search(value):
            return _massive_slots(value, text)
        else:
            value = value.split()
    if value is None or value == [] or (isinstance(value, float) and math.isnan(value)):
        return ()
    if not isinstance(value, list):
        raise ValueError(_wrong_shape(value))
    if all(isinstance(tag, str) for tag in value):
        return tagged_slots(value, word_spans(text), text)
    return tuple(_offset_slot(slot, text) for slot in value)


def parse_json(text: str, what: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise ValueError(f"cannot read {what} as JSON ({error}). Fix it.") from None


def word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def tagged_slots(tags: Sequence[str], spans: Sequence[Span], text: str) -> tuple[Slot, ...]:
    """The slots that tags mark."""
    tags = [check_tag(tag) for tag in tags]
    if len(tags) != len(spans):
        raise ValueError(f'{len(tags)} tags for {len(spans)} words ("{text[:40]}"). Each word needs one tag.')
    return slots_of(tags, spans)


def check_tag(tag: str) -> str:
    """A tag as BIO has it. BIOES and BILOU tags are read as the BIO tags that they refine."""
    if tag != OUTSIDE and (tag[:2] not in _BIO_PREFIXES or len(tag) == 2):
        raise ValueError(f"{tag[:40]!r} is not a slot tag. A tag is O, B-type or I-type.")
    return _BIO_PREFIXES.get(tag[:2], tag) + unicodedata.normalize("NFC", tag[2:])


def aligned(pieces: Sequence[str], text: str) -> list[Span]:
    """Where the pieces of a text stand in it. They may be spaced otherwise, but must have all its other characters."""
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    bare = ["".join(piece.split()) for piece in pieces]
    if "".join(bare) != "".join(text.split()) or not all(bare):
        raise ValueError(
            f'the labelled words "{" ".join(pieces)[:60]}" are not the text "{text[:60]}". Make them agree.'
        )
    edges = itertools.pairwise(itertools.accumulate(map(len, bare), initial=0))
    return [(visible[start], visible[end - 1] + 1) for start, end in edges]


def cut_at_slots(spans: Iterable[Span], row: Utterance) -> list[Span]:
    """Tokens cut wherever a slot starts or ends inside one, so that tags can mark the slots exactly."""
    edges = sorted({edge for slot in row.slots for edge in (slot.start, slot.end)})
    cuts = ([start, *(edge for edge in edges if start < edge < end), end] for start, end in spans)
    return [span for cut in cuts for span in itertools.pairwise(cut)]


def _offset_slot(slot: Any, text: str) -> Slot:
    given = {name: value for name, value in slot.items() if value is not None} if isinstance(slot, dict) else {}
    kind = given.pop(next((key for key in _TYPE_KEYS if key in given), "type"), None)
    start, end = (_whole(given.pop(key, None)) for key in ("start", "end"))
    if not isinstance(kind, str | int) or not str(kind).strip() or start is None or end is None:
        raise ValueError(_wrong_shape(slot))
    if not 0 <= start < end <= len(text):
        raise ValueError(
            f"the slot {kind} runs from {start} to {end}, in a text of {len(text)} characters. "
            "Offsets count characters from 0, and end is just past the slot's last."
        )
    return Slot(unicodedata.normalize("NFC", str(kind).strip()), start, end, given)


def _whole(value: Any) -> int | None:
    match = re.fullmatch(r"(-?[0-9]{1,9})(\.0)?", str(value))
    return int(match[1]) if match else None


def _wrong_shape(value: Any) -> str:
    return (
        f'cannot read the slot {str(value)[:80]}. Write slots as [{{"type": "genre", "start": 5, "end": 9}}], '
        "or pass columns.slots= with no name if this column holds something else."
    )


def _massive_slots(annotated: str, text: str) -> tuple[Slot, ...]:
    first, *parts = _MASSIVE.split(annotated)  # then a type, a value and the words after it, for each slot
    pieces = [("", first)]
    for kind, value, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        pieces += [(kind.strip(), value), ("", after)]
    filled = [(kind, piece) for kind, piece in pieces if piece.strip()]
    spans = aligned([piece for _, piece in filled], text)
    return tuple(Slot(kind, *span) for (kind, _), span in zip(filled, spans, strict=True) if kind)
