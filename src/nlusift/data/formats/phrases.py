"""The two ways in which platforms write an example: as chunks of text, or as a template with placeholders."""

import re
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import Any

from nlusift.data.formats.exports import TEMPLATE, get
from nlusift.data.formats.records import OUR_COLUMNS, utterance_of
from nlusift.data.utterance import Slot, Utterance

ValuesOf = Callable[[str], Sequence[str]]
"""Gives the values for a placeholder, by its type if it names one, and else by its slot."""

BRACES = re.compile(r"\{(?:(?P<value>[^{}|]+)\|)?\s*(?P<slot>[^{}|\s]+)\s*\}")
"""Lex's and Alexa's `{city}`, and Alexa's older `{Oslo|city}`."""
AT_SIGN = re.compile(r"(?P<value>)@(?=(?P<type>[\w.-]+))(?:[\w.-]+:)?(?P<slot>[\w-]+(?:\.[\w-]+)*)")
"""Dialogflow's `@sys.geo-city:city`."""

_BUILT_IN_VALUES = {
    "fourdigit": ("1234", "8051"),
    "phone": ("555 0100", "555 0199"),
    "number|integer": ("2", "5", "12"),
    "date": ("tomorrow", "next Friday", "June 3"),
    "dayofweek": ("Monday", "Saturday"),
    "time": ("6 pm", "noon", "7:30"),
    "duration": ("ten minutes", "two days"),
    "city": ("Chicago", "London", "Seattle"),
    "country": ("Canada", "France", "Japan"),
    "firstname|givenname|person": ("Anna", "David"),
}
"""English values for the platforms' own slot types, which an export names but does not list."""


def from_chunks(chunks: Any, describe: Callable[[dict[str, Any]], tuple[Any, Any]], **fields: Any) -> Utterance:
    """An utterance from its text in chunks. `describe` gives a chunk's slot type and entity type, or None for each."""
    if not isinstance(chunks, list) or not all(isinstance(get(chunk, "text") or "", str) for chunk in chunks):
        raise ValueError(f'under {fields.get("intent")}, data should be a list of objects like {{"text": "play "}}.')
    text, slots = "", []
    for chunk in chunks:
        value = get(chunk, "text") or ""
        kind, entity = describe(chunk) if value.strip() else (None, None)
        if kind:
            start, end = len(text) + len(value) - len(value.lstrip()), len(text) + len(value.rstrip())
            slots.append({"type": kind, "start": start, "end": end, "entity_type": None if entity == kind else entity})
        text += value
    return utterance_of(fields | {"text": text, "slots": slots or None}, OUR_COLUMNS)


def chunks_of(row: Utterance) -> list[tuple[str, Slot | None]]:
    """A text cut at its slots, less those that overlap an earlier one."""
    chunks: list[tuple[str, Slot | None]] = []
    done = 0
    for slot in sorted(row.slots, key=lambda slot: slot.start):
        if slot.start >= done:
            chunks += [(row.text[done : slot.start], None), (row.value(slot), slot)]
            done = slot.end
    return [chunk for chunk in [*chunks, (row.text[done:], None)] if chunk[0]]


def from_template(template: Any, pattern: re.Pattern[str], values_of: ValuesOf, **fields: Any) -> Utterance:
    """An utterance with a value in each placeholder: one of the slot's own, the same each time, or else its name."""
    if not isinstance(template, str):
        raise ValueError(f"under {fields.get('intent')}, an example should be text, not {str(template)[:60]}.")
    chunks: list[dict[str, str]] = []
    done = 0
    for match in pattern.finditer(template):
        kind = match.groupdict().get("type")
        values = values_of(kind or match["slot"]) or built_in_values(kind) or [_words(match["slot"])]
        value = match["value"] or values[(zlib.crc32(template.encode()) + len(chunks) // 2) % len(values)]
        chunks += [{"text": template[done : match.start()]}, {"text": value, "slot": match["slot"]}]
        done = match.end()
    fields |= {TEMPLATE: template} if chunks else {}
    return from_chunks([*chunks, {"text": template[done:]}], lambda chunk: (chunk.get("slot"), None), **fields)


def template_of(row: Utterance, slots: Collection[Any]) -> str:
    """A text with a placeholder for each of some slots. Lex takes a slot once, and only as whole words."""
    parts, used = [], set()
    for text, slot in chunks_of(row):
        around = row.text[max(slot.start - 1, 0) : slot.start] + row.text[slot.end : slot.end + 1] if slot else ""
        if slot and slot.type in slots and slot.type not in used and not re.search(r"\w", around, re.ASCII):
            used.add(slot.type)
            parts.append(f"{{{slot.type}}}")
        else:
            parts.append(text)
    return "".join(parts)


def built_in_values(kind: Any, language: str | None = None) -> Sequence[str]:
    if not isinstance(kind, str) or not kind.startswith(("AMAZON.", "sys.")) or not (language or "en").startswith("en"):
        return ()
    plain = re.sub(r"[\W_]", "", kind).lower()
    return next((values for name, values in _BUILT_IN_VALUES.items() if re.search(name, plain)), ())


def _words(name: str) -> str:
    """`pick up city` for `PickUpCity`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).lower().split()) or name
