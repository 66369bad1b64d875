"""Rasa's marks for entities: `[text](type)`, `[text](type:value)`, `[text]{"entity": ...}` and `[text][{...}, ...]`."""

import itertools
import json
import re
from typing import Any

from nlusift.data.formats.annotations import parse_json
from nlusift.data.utterance import Slot, Utterance

_AROUND_TYPE = " \"'“”‘’"
_OBJECT = r"""\{(?:"(?:[^"\\]|\\.)*+"|[^"{}])*+\}"""
_ENTITY = re.compile(
    rf"""\[(?P<text>[^\[\]]++)\](?:
        \((?P<type>[^:()]++)(?::(?P<value>[^)]++))?\)
        | (?P<json>{_OBJECT} | \[\s*{_OBJECT}(?:\s*,\s*{_OBJECT})*\s*\])
        | (?P<open>\{{ | \([^()]*+$)
    )""",
    re.VERBOSE,
)


def parse_example(example: str) -> tuple[str, list[dict[str, Any]]]:
    """An example's text, and its slots as a record has them."""
    text, slots, done = "", [], 0
    for match in _ENTITY.finditer(example):
        if match["open"]:
            raise ValueError(f"the mark after [{match['text'][:40]}] is not closed. Close it.")
        text += example[done : match.start()]
        span = {"start": len(text), "end": len(text) + len(match["text"])}
        text, done = text + match["text"], match.end()
        marks = {"entity": match["type"] and match["type"].strip(_AROUND_TYPE), "value": match["value"]}
        if match["json"]:
            marks = parse_json(match["json"], f"the mark after [{match['text'][:40]}]")
        for mark in marks if isinstance(marks, list) else [marks]:
            if not mark.get("entity"):
                raise ValueError(f'the mark after [{match["text"][:40]}] names no entity. Add "entity": "NAME".')
            slots.append(mark | span | {"type": mark["entity"], "entity": None, "text": None})
    return text + example[done:], slots


def marked_up(row: Utterance) -> str:
    """An utterance as an example, less the slots that overlap another in part or hold a square bracket."""
    example, done = "", 0
    ordered = sorted(row.slots, key=lambda slot: (slot.start, slot.end))
    for (start, end), slots in itertools.groupby(ordered, key=lambda slot: (slot.start, slot.end)):
        if start >= done and not re.search(r"[\[\]]", row.text[start:end]):
            example += f"{row.text[done:start]}[{row.text[start:end]}]{_mark(list(slots))}"
            done = end
    return example + row.text[done:]


def _mark(slots: list[Slot]) -> str:
    if len(slots) == 1 and not slots[0].extra and not re.search(r"[:()\"'“”‘’]", slots[0].type):
        return f"({slots[0].type})"
    marks = [
        {"entity": slot.type}
        | {k: v for k, v in slot.extra.items() if k != "entity" and not isinstance(v, list | dict)}
        for slot in slots
    ]
    return json.dumps(marks if len(marks) > 1 else marks[0], ensure_ascii=False, default=str)
