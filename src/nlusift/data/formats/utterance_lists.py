"""JSON files with a list of labelled utterances under a key: Azure CLU and LUIS, and CLINC's splits."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nlusift.data.formats.annotations import read_slots
from nlusift.data.formats.columns import USUAL, Columns, Found, candidates
from nlusift.data.formats.exports import (
    AmendableExport,
    Documents,
    Example,
    Export,
    counted,
    fits_no_intent,
    get,
    items,
    list_in,
    load_json,
    peek_json,
)
from nlusift.data.formats.marks import SPLIT, SPLITS
from nlusift.data.formats.offsets import utf16_length
from nlusift.data.formats.records import columns_of, utterance_of
from nlusift.data.utterance import Utterance

_AZURE = Found("text", "intent", None, "entities")
_LUIS_ENTITIES = ("entities", "closedLists", "composites", "hierarchicals", "prebuiltEntities", "regex_entities")
_WRAPPERS = ("", "utterances", "sentences", "examples", "data", "rows", "assets.examples")


@dataclass(eq=False)
class Azure(AmendableExport):
    """CLU gives a slot's `offset` and `length`, and LUIS its first and last place; both count UTF-16 units."""

    name: str
    place: str
    """The key of the object with the utterances, the intents and the entities."""
    name_key: str
    other_sections: tuple[str, ...]

    def claims(self, path: Path) -> bool:
        content = peek_json(path)
        return isinstance(get(content, f"{self.place}.utterances"), list) and bool(self.place or _is_luis(content))

    def default_language(self, path: Path, documents: Documents) -> str | None:
        return str(get(documents[path], "metadata.language") or "") or None

    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        listed, default = items(documents[path], f"{self.place}.utterances"), self.default_language(path, documents)
        parse = _luis_1_utterance if _counts_tokens(documents[path]) else _azure_utterance
        for position, record in enumerate(listed):
            yield Example(listed, position, parse, str(get(record, "language") or default or "").lower())

    def unread(self, path: Path) -> list[str]:
        return counted(get(load_json(path), self.place), self.other_sections)

    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        owner = get(documents[path], self.place)
        intent = "None" if fits_no_intent(row, self._defined(owner)) else row.intent
        if row.slots and _counts_tokens(documents[path]):
            raise ValueError("LUIS's first schema counts tokens, which nlusift does not write.")
        entities = []
        for slot in row.slots:
            start, length = utf16_length(row.text[: slot.start]), utf16_length(row.value(slot))
            clu = {"category": slot.type, "offset": start, "length": length}
            entities.append(
                clu if self.place else {"entity": slot.type, "startPos": start, "endPos": start + length - 1}
            )
        for section, name in (("intents", intent), *(("entities", slot.type) for slot in row.slots)):
            if name not in self._defined(owner):
                list_in(owner, section).append({self.name_key: name})
        first = next(iter(owner["utterances"]), {"language": None})
        others = {"language": language, "dataset": "Train"}
        others = {name: value for name, value in others.items() if value and isinstance(first, dict) and name in first}
        if self.place and language and language != (self.default_language(path, documents) or language).lower():
            others["language"] = language
        owner["utterances"].append({"text": row.text, "intent": intent, "entities": entities} | others)

    def _defined(self, value: Any) -> Iterator[Any]:
        """The names of the intents and of the entities of every kind, at any depth."""
        for key, listed in value.items() if isinstance(value, dict) else ():
            for each in items(listed) if key != "utterances" else ():
                yield get(each, self.name_key)
                yield from self._defined({"children": get(each, "children")})


class NestedRecords(Export):
    """Records, or pairs of a text and its intent, under a key or under the names of splits."""

    name = "JSON with a list of utterances"

    def claims(self, path: Path) -> bool:
        return not _is_luis(content := peek_json(path)) and any(_lists(content))

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        return True

    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        for split, listed in _lists(documents[path]):
            parse = functools.partial(
                _record_utterance, found=columns_of(map(_record, listed), columns, path), split=split
            )
            yield from (Example(listed, position, parse) for position in range(len(listed)))


FORMATS = (
    Azure("Azure CLU", "assets", "category", ("entities",)),
    Azure("LUIS", "", "name", (*_LUIS_ENTITIES, "patterns", "phraselists", "model_features")),
    NestedRecords(),
)


def _is_luis(content: Any) -> bool:
    return get(content, "luis_schema_version") is not None


def _counts_tokens(content: Any) -> bool:
    return str(get(content, "luis_schema_version")).startswith("1.")


def _luis_1_utterance(record: Any) -> Utterance:
    text = str(get(record, "text") or "")
    spans = [
        {"type": get(e, "entity"), "span": [get(e, "startPos"), get(e, "endPos")]} for e in items(record, "entities")
    ]
    slots = read_slots(spans, text, re.findall(r"(?<=\w)'\w+|\w+|\S", text))
    return replace(_azure_utterance({"text": text, "intent": get(record, "intent")}), slots=slots)


def _azure_utterance(record: Any) -> Utterance:
    row = utterance_of(record, _AZURE)
    extra = {name: value for name, value in row.extra.items() if name not in ("language", "dataset")}
    return replace(row, extra=extra | ({SPLIT: str(row.extra["dataset"]).lower()} if row.extra.get("dataset") else {}))


def _lists(content: Any) -> Iterator[tuple[str | None, list[Any]]]:
    if isinstance(get(content, "text"), str):  # a single record
        return
    for key in [*content, "assets.examples"] if isinstance(content, dict) else [""]:
        split = SPLITS.get(key.removeprefix("oos_"))
        if (split or key in _WRAPPERS) and (listed := items(content, key)):
            first = _record(listed[0])
            # A document that is itself a list of records is plain JSON, and Snips keeps its chunks under `data`.
            is_ours = isinstance(first, dict) and (key or isinstance(listed[0], list))
            if is_ours and any(not items(first, name) or name != "data" for name in candidates("text", first, USUAL)):
                yield split, listed


def _record(item: Any) -> Any:
    """A pair as a record: a text with its intent, or with a dictionary of labels as spaCy has it."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str):
        return {"text": item[0]} | (item[1] if isinstance(item[1], dict) else {"intent": item[1]})
    return item


def _record_utterance(item: Any, found: Found, split: str | None) -> Utterance:
    row = utterance_of(_record(item), found)
    return replace(row, extra={**row.extra, SPLIT: split}) if split else row
