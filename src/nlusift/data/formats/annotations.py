"""The ways in which a field marks slots: offsets, a tag a word, MASSIVE's `[type : value]` or TOP's brackets.

Faults are raised as `ValueError`, for the reader to add the place.
"""

import ast
import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import from_json, to_json

from nlusift.data.formats.offsets import is_span, placed_slots, wrong_shape
from nlusift.data.tags import OUTSIDE, slots_of
from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import Span

NESTED = r"""^\s*(\[\s*([\[{"'\]]|[0-9]+\s*,)|\{\s*["'}])"""
"""How a cell starts that holds a list or an object, as JSON or as Python prints it."""
TOP = r"^\s*\[(IN|in):"

_TAGS = (
    re.compile(r"(?P<place>[BIESULMWbi](?=-)|[BIES])[-_](?P<type>.+)"),
    re.compile(r"(?P<type>.+)-(?P<place>[BIES])"),
)
_WORD = re.compile(r"\S+")
_MASSIVE = re.compile(r"\[([^\[\]:]+) : ([^\[\]]+)\]")
_TOP_PART = re.compile(r"\[(IN|SL):([^\s\[\]]+)|(\])|([^\s\]]+)", re.IGNORECASE)


def read_slots(
    value: Any, text: str, tokens: Sequence[str] | None = None, unplaced: list[str] | None = None
) -> tuple[Slot, ...]:
    """The slots in a record's slots field, whichever way it marks them. Tags are for `tokens`, or else the words.

    A slot that is given by a value which the text lacks is added to `unplaced`.
    """
    if isinstance(value := unpacked(value), str):
        if _MASSIVE.search(value):
            return _massive_slots(value, text)
        if re.match(TOP, value):
            return _top_slots(value, text)
        if "".join(value.split()) == "".join(text.split()) and not is_tags(value.split()):
            return ()
        if not any(map(is_tag, value.split())):
            raise wrong_shape(repr(value))
        value = value.split()
    if not value and not isinstance(value, int):
        return ()
    if not isinstance(value, list | dict):
        raise wrong_shape(value)
    if isinstance(value, list) and all(isinstance(tag, str) for tag in value):
        return tagged_slots(value, _token_spans(tokens, text) or word_spans(text), text)
    if isinstance(value, list) and all(isinstance(tag, int) for tag in value):
        raise ValueError(
            "the tags are class numbers, and this file lacks their names. Save the dataset with to_parquet, which "
            "keeps them, or pass columns.slots= with no name to go without slots."
        )
    by_token = any(isinstance(item, dict) and "span" in item for item in value)
    spans = _token_spans(tokens, text) if by_token else None
    if tokens and by_token and spans is None:
        value = [_by_words(item, tokens) for item in value]
    return placed_slots(value, text, spans, [] if unplaced is None else unplaced)


def unpacked(value: Any) -> Any:
    """A cell's list or object as such, and None for a cell that holds nothing."""
    if isinstance(value, float) and math.isnan(value):
        return None
    if not isinstance(value, str):
        return value
    if not re.match(NESTED, value):
        return None if value.strip() in ("", "null", "None", "nan") else value
    try:
        return from_json(value)
    except ValueError:
        try:
            return from_json(to_json(ast.literal_eval(value.strip())))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return value if _MASSIVE.search(value) else parse_json(value, f'"{value[:30]}"')


def holds_slots(value: Any) -> bool:
    """Whether a field's value plainly marks slots."""
    try:
        value = unpacked(value)
    except ValueError:
        return False
    if isinstance(value, str):
        return bool(_MASSIVE.search(value) or re.match(TOP, value)) or (" " in value and is_tags(value.split()))
    return isinstance(value, list) and bool(value) and (all(map(is_span, value)) or (len(value) > 1 and is_tags(value)))


def parse_json(text: str, what: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise ValueError(f"cannot read {what} as JSON ({error}). Fix it.") from None


def word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def is_tag(tag: Any) -> bool:
    return isinstance(tag, str) and (tag == OUTSIDE or any(form.fullmatch(tag) for form in _TAGS))


def is_tags(tags: Sequence[Any]) -> bool:
    """Whether a list is a tag a word, and not labels that happen to start like tags."""
    return all(map(is_tag, tags)) and any(tag == OUTSIDE or tag[:2] in ("B-", "I-", "S-", "U-") for tag in tags)


def tagged_slots(tags: Sequence[str], spans: Sequence[Span], text: str) -> tuple[Slot, ...]:
    """The slots that tags mark, in IO, IOB1, BIO, IOE, BIOES, BILOU or BMES."""
    if len(tags) == len(spans) and all(map(_is_bio, tags)):
        return slots_of(tags, spans)
    parts = [split_tag(tag) for tag in tags]
    if len(tags) != len(spans):
        raise ValueError(f'{len(tags)} tags for {len(spans)} words ("{text[:40]}"). Each word needs one tag.')
    bio, closed = [], False
    for place, kind in parts:
        bio.append(OUTSIDE if place == OUTSIDE else f"B-{kind}" if closed or place in "BSUW" else f"I-{kind}")
        closed = place in "ELSUW"
    return slots_of(bio, spans)


@functools.lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """A tag's letter for the token's place in a slot, and the slot's type."""
    if tag in (OUTSIDE, "o", "B", "I"):
        return tag.upper(), "slot"
    if not (match := _TAGS[0].fullmatch(tag) or _TAGS[1].fullmatch(tag)):
        raise ValueError(f"{tag[:40]!r} is not a slot tag. A tag is O, B-type or I-type.")
    return match["place"].upper(), unicodedata.normalize("NFC", match["type"])


def aligned(chunks: Sequence[str], text: str) -> list[Span]:
    """Where the chunks of a text stand in it. They may differ in spacing and case, but in no other character."""
    if text.split() == chunks:
        return word_spans(text)
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    bare = ["".join(chunk.split()) for chunk in chunks]
    joined = "".join(bare)
    if len(joined) != len(visible) or joined.lower() != "".join(text.split()).lower() or not all(bare):
        raise ValueError(
            f'the labelled words "{" ".join(chunks)[:60]}" are not the text "{text[:60]}". Make them agree.'
        )
    edges = itertools.pairwise(itertools.accumulate(map(len, bare), initial=0))
    return [(visible[start], visible[end - 1] + 1) for start, end in edges]


def cut_at_slots(spans: Iterable[Span], row: Utterance) -> list[Span]:
    """Tokens cut wherever a slot starts or ends inside one, so that tags can mark the slots exactly."""
    edges = sorted({edge for slot in row.slots for edge in (slot.start, slot.end)})
    cuts = ([start, *(edge for edge in edges if start < edge < end), end] for start, end in spans)
    return [span for cut in cuts for span in itertools.pairwise(cut)]


def top_intent(value: Any) -> str | None:
    """The intent at the root of a TOP parse."""
    match = re.match(TOP + r"([^\s\[\]]+)", value) if isinstance(value, str) else None
    return match[2] if match else None


def without_marks(annotated: str) -> str:
    """The text of a MASSIVE annotation or a TOP parse."""
    if re.match(TOP, annotated):
        return " ".join(words for _, words in _top_chunks(annotated))
    return _MASSIVE.sub(r"\2", annotated)


@functools.lru_cache(maxsize=4096)
def _is_bio(tag: str) -> bool:
    return tag == OUTSIDE or (tag.startswith(("B-", "I-")) and split_tag(tag) == (tag[0], tag[2:]))


def _token_spans(tokens: Sequence[str] | None, text: str) -> list[Span] | None:
    """Where a record's tokens stand, if they are its text."""
    try:
        return aligned(tokens, text) if tokens else None
    except ValueError:
        return None


def _by_words(item: Any, tokens: Sequence[str]) -> Any:
    """A slot that numbers its tokens, as one that gives their words."""
    if not isinstance(item, dict) or "text" in item or not isinstance(item.get("span"), list):
        return item
    return item | {"span": None, "text": " ".join(token for at, token in enumerate(tokens) if at in item["span"])}


def _massive_slots(annotated: str, text: str) -> tuple[Slot, ...]:
    first, *parts = _MASSIVE.split(annotated)  # then a type, a value and the words after it, for each slot
    chunks = [("", first)]
    for kind, value, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        chunks += [(kind.strip(), value), ("", after)]
    return _chunk_slots([(kind, words) for kind, words in chunks if words.strip()], text)


def _top_slots(parse: str, text: str) -> tuple[Slot, ...]:
    chunks = _top_chunks(parse)
    try:
        return _chunk_slots(chunks, text)
    except ValueError:  # a decoupled parse has only the slots' words
        unplaced: list[str] = []
        slots = placed_slots([{"type": kind, "text": words} for kind, words in chunks if kind], text, None, unplaced)
        if unplaced or any(not kind for kind, _ in chunks):
            raise
        return slots


def _top_chunks(parse: str) -> list[tuple[str, str]]:
    """A parse's words, with the root's own slots as single chunks. What is nested in a slot is part of it."""
    chunks: list[tuple[str, list[str]]] = []
    depth = 0
    for opening, name, closing, word in _TOP_PART.findall(parse):
        if depth == 1 and not closing:
            chunks.append((name, []))
        depth += bool(opening) - bool(closing)
        if word and depth > 0:
            chunks[-1][1].append(word)
    if depth:
        raise ValueError(f'the brackets of "{parse[:60]}" do not pair up. Close each one.')
    return [(kind, " ".join(words)) for kind, words in chunks if words]


def _chunk_slots(chunks: Sequence[tuple[str, str]], text: str) -> tuple[Slot, ...]:
    spans = aligned([words for _, words in chunks], text)
    return tuple(Slot(kind, *span) for (kind, _), span in zip(chunks, spans, strict=True) if kind)
