"""Finding and replacing parts of a JSON text, and writing new ones in its layout."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

REMOVED = object()
"""Stands in a list, for `respliced`, where an item was."""

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:\ufeff]*")


class Part(NamedTuple):
    key: str | None
    value: Any
    start: int
    """Where its value starts."""
    end: int
    key_start: int


def parts_of(text: str) -> list[Part]:
    """The members of the object or the list that a text holds."""

    def skip(at: int) -> int:
        return _GAP.match(text, at).end()  # type: ignore[union-attr]  # the pattern matches an empty gap too

    opening = skip(0)
    parts, at = [], skip(opening + 1)
    while text[at] not in "]}":
        key, start = None, at
        if text[opening] == "{":
            key, after = _DECODER.raw_decode(text, at)
            start = skip(after)
        value, end = _DECODER.raw_decode(text, start)
        parts.append(Part(key, value, start, end, at))
        at = skip(end)
    return parts


class Style:
    """How a JSON text is spaced, indented and escaped."""

    def __init__(self, text: str, newline: str) -> None:
        colon, comma, indent = (re.search(each, text) for each in (r'"( ?: ?)', r'["\]}],( ?)"', r"\n([ \t]+)\S"))
        self.colon = colon[1] if colon else ": "
        self.comma = "," + (comma[1] if comma else self.colon.partition(":")[2])
        self._indent = indent[1] if indent else "  "
        self._escaped = text.isascii() and "\\u" in text
        self.newline = newline
        self.is_indented = bool(indent)

    def dumps(self, value: Any, margin: str | None = None) -> str:
        """On one line, or with a `margin` on several."""
        if margin is None:
            return json.dumps(value, ensure_ascii=self._escaped, separators=(self.comma, self.colon))
        text = json.dumps(value, ensure_ascii=self._escaped, separators=(",", self.colon), indent=self._indent)
        return text.replace("\n", self.newline + margin)

    def like(self, value: Any, text: str, part: Part | None) -> str:
        """A value laid out as a part of the text is."""
        if part is None or "\n" not in text[part.start : part.end]:
            return self.dumps(value)
        before = text[text.rfind("\n", 0, part.key_start) + 1 : part.key_start]
        return self.dumps(value, before[: len(before) - len(before.lstrip())])


def rebuilt(text: str, parts: Sequence[Part], members: Sequence[str], style: Style) -> str:
    """An object or a list with other members, spaced as its own are. The members of an object come with their keys."""
    if not parts or not members:
        opening, closing = re.search(r"[\[{]", text), len(text.rstrip()) - 1
        return text[: opening.end() if opening else 0] + style.comma.join(members) + text[closing:]
    head = text[: parts[0].key_start]
    space = head[len(head.rstrip()) :]
    between = text[parts[0].end : parts[1].key_start] if len(parts) > 1 else f",{space}" if space else style.comma
    return head + between.join(members) + text[parts[-1].end :]


def with_values(text: str, values: Mapping[str, Any], style: Style) -> str:
    """An object with new values for some keys, and its other text as it is."""
    parts = parts_of(text)
    written = {part.key: style.like(values[part.key], text, part) for part in parts if part.key and part.key in values}
    new = [style.dumps(key) + style.colon + style.dumps(value) for key, value in values.items() if key not in written]
    members = [text[p.key_start : p.start] + written.get(p.key or "", text[p.start : p.end]) for p in parts]
    return rebuilt(text, parts, members + new, style)


def respliced(text: str, value: Any, style: Style, margin: str = "") -> str:
    """A JSON text changed to hold `value`, with the text of every unchanged part as it is.

    The items of a list may be `REMOVED`, changed in place or added at its end, and an object may gain keys.
    """
    old = json.loads(text)
    if old == value:
        return text
    if type(old) is not type(value) or not isinstance(old, list | dict) or not old:
        return style.dumps(value, margin if style.is_indented else None)
    parts, members = parts_of(text), []
    before = text[: parts[-1].key_start].rpartition("\n")
    inner = before[2][: len(before[2]) - len(before[2].lstrip())] if before[1] else margin
    spread = inner if "\n" in text[parts[-1].start : parts[-1].end] else None
    if isinstance(value, dict):
        for part in parts:
            key = text[part.key_start : part.start]
            members.append(key + respliced(text[part.start : part.end], value[part.key], style, inner))
        new = (style.dumps(key) + style.colon + style.dumps(each) for key, each in value.items() if key not in old)
        return rebuilt(text, parts, [*members, *new], style)
    for part, item in zip(parts, value, strict=False):
        if item is not REMOVED:
            members.append(respliced(text[part.start : part.end], item, style, inner))
    return rebuilt(text, parts, members + [style.dumps(item, spread) for item in value[len(parts) :]], style)
