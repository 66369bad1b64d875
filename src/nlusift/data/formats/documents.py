"""Whole JSON files: Snips (the library's layout and the benchmark's), a list of records, or Rasa's older layout."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from nlusift.data.formats.base import Format, Located, broken, reject
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.jsonl import json_fault
from nlusift.data.formats.records import OUR_COLUMNS, columns_of, json_text, records_of, utterance_of
from nlusift.data.formats.streams import document
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_RASA = "rasa_nlu_data"


class JsonDocument(Format):
    name = "JSON"
    suffixes = (".json",)
    unit = "utterance"

    def holds_utterances(self, path: Path) -> bool:
        """A folder's settings and reports are JSON too."""
        return _records(_load(path)) is not None

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        content = _load(path)
        # One line of JSON Lines is a whole JSON file as well.
        records = [content] if (listed := _records(content)) is None else listed
        if not any(isinstance(record, dict) for record in records) and records:
            raise UserError(f'{path}: expected a Snips dataset, or a list of objects like {{"text": "play jazz"}}.')
        found = None
        for number, record in enumerate(records, 1):
            try:
                if isinstance(record, _Snips):
                    yield number, record.utterance()
                else:
                    found = found or columns_of(records, columns, path)
                    yield number, utterance_of(record, found)
            except ValueError as error:
                reject(path, number, error, self.unit)

    def unread(self, path: Path) -> list[str]:
        content = _load(path)
        if not isinstance(content, dict) or not isinstance(parts := content.get(_RASA, content), dict):
            return []
        besides = (
            ("entities", "language") if "intents" in parts else ("entity_synonyms", "regex_features", "lookup_tables")
        )
        return [f'the section "{name}"' for name in besides if parts.get(name)]

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        listed = ",\n".join(map(json_text, records_of(rows)))
        path.write_text(f"[\n{listed}\n]\n", encoding="utf-8", newline="")


FORMAT = JsonDocument()


class _Snips(dict[str, Any]):
    """A Snips utterance and its intent. Its `data` is the text in chunks, of which some fill slots."""

    def utterance(self) -> Utterance:
        chunks = self.get("data")
        if not isinstance(chunks, list) or not all(isinstance(_get(chunk, "text"), str) for chunk in chunks):
            raise ValueError(f'under {self["intent"]}, data should be a list of objects like {{"text": "play "}}.')
        text, slots = "", []
        for chunk in chunks:
            value, entity = chunk["text"], chunk.get("entity")
            if (kind := chunk.get("slot_name") or entity) and value.strip():
                start, end = len(text) + len(value) - len(value.lstrip()), len(text) + len(value.rstrip())
                details = {"entity_type": entity} if entity != kind else {}
                slots.append({"type": kind, "start": start, "end": end} | details)
            text += value
        others = {name: value for name, value in self.items() if name != "data"}
        return utterance_of(others | {"text": text, "slots": slots or None}, OUR_COLUMNS)


def _load(path: Path) -> Any:
    try:
        return from_json(document(path).rstrip() or "[]")
    except ValueError as error:
        raise broken(path, *json_fault(error)) from None


def _records(content: Any) -> list[Any] | None:
    """The utterances of a known layout."""
    if isinstance(content, list):
        return content
    if isinstance(examples := _get(_get(content, _RASA), "common_examples"), list):
        return examples
    if isinstance(intents := _get(content, "intents"), dict):
        by_intent = {name: _get(intent, "utterances") for name, intent in intents.items()}
    elif isinstance(content, dict) and any(_get(item, "data") for items in _lists(content) for item in items):
        by_intent = content
    else:
        return None
    return [
        _Snips(item if isinstance(item, dict) else {}, intent=name)
        for name, items in by_intent.items()
        for item in (items if isinstance(items, list) else [None])
    ]


def _lists(content: dict[str, Any]) -> list[list[Any]]:
    return [value for value in content.values() if isinstance(value, list)]


def _get(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None
