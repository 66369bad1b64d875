"""The ways in which files mark slots: offsets, a tag a word, or MASSIVE's `[type : value]`.

Faults are raised as `ValueError`, for the reader to add the place.
"""

import itertools
import math
import re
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
        raise ValueError(f"cannot read {what} as JSON ({error}). Mend it.") from None


def word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def tagged_slots(tags: Sequence[str], spans: Sequence[Span], text: str) -> tuple[Slot, ...]:
    """The slots that BIO tags mark. BIOES and BILOU tags are read as the BIO tags that they refine."""
    for tag in tags:
        if tag != OUTSIDE and (tag[:2] not in _BIO_PREFIXES or len(tag) == 2):
            raise ValueError(f"{tag[:40]!r} is not a slot tag. A tag is O, B-type or I-type.")
    if len(tags) != len(spans):
        raise ValueError(f'{len(tags)} tags for {len(spans)} words ("{text[:40]}"). Each word needs one tag.')
    return slots_of([_BIO_PREFIXES.get(tag[:2], tag) + tag[2:] for tag in tags], spans)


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
    return Slot(str(kind).strip(), start, end, given)


def _whole(value: Any) -> int | None:
    match = re.fullmatch(r"(-?[0-9]{1,9})(\.0)?", str(value))
    return int(match[1]) if match else None


def _wrong_shape(value: Any) -> str:
    return (
        f'cannot read the slot {str(value)[:80]}. Write slots as [{{"type": "genre", "start": 5, "end": 9}}], '
        "or pass columns.slots= with no name if this column holds something else."
    )


def _massive_slots(annotated: str, text: str) -> tuple[Slot, ...]:
    """The annotated copy may be spaced otherwise than the text, so the two are matched by their other characters."""
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    pieces = _MASSIVE.split(annotated)  # before, type, value, between, type, value, ..., after
    bare = ["" if index % 3 == 1 else "".join(piece.split()) for index, piece in enumerate(pieces)]
    if "".join(bare) != "".join(text.split()) or not all(bare[2::3]):
        raise ValueError(f'"{annotated[:60]}" is not the text "{text[:60]}" with slots marked. Make the two agree.')
    ends = list(itertools.accumulate(map(len, bare)))
    return tuple(
        Slot(pieces[index - 1].strip(), visible[ends[index - 1]], visible[ends[index] - 1] + 1)
        for index in range(2, len(pieces), 3)
    )
