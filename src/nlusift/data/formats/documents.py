"""Whole JSON files: a list of records, Snips (the library's layout and the benchmark's), or Rasa's older layout."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from nlusift.data.formats.base import Format, Located, reject
from nlusift.data.formats.columns import USUAL, Columns, candidates
from nlusift.data.formats.exports import get, items, load_json, synonyms_in
from nlusift.data.formats.phrases import from_chunks
from nlusift.data.formats.records import (
    TOKEN_COLUMNS,
    columns_of,
    from_labelling_tool,
    json_text,
    records_of,
    utterance_of,
)
from nlusift.data.formats.streams import first_lines, suffix
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_RASA = "rasa_nlu_data"


class JsonDocument(Format):
    name = "JSON"
    suffixes = (".json",)
    unit = "utterance"
    general = True

    def claims(self, path: Path) -> bool:
        """A list is sometimes saved under JSON Lines' suffix."""
        if suffix(path) != ".jsonl":
            return False
        return bool(re.match(r"\s*\[\s*\{", "".join(first_lines(path)[:3])))

    def holds_utterances(self, path: Path) -> bool:
        """A folder's settings, reports and lists of an entity's values are JSON too."""
        records = _records(load_json(path)) or ()
        return any(isinstance(record, dict) and "synonyms" not in record for record in records)

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        """Rasa's examples may have entities alone."""
        content = load_json(path)
        return get(content, _RASA) is not None or from_labelling_tool(_records(content) or (), columns)

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        content = load_json(path)
        # One line of JSON Lines is a whole JSON file as well.
        records = [content] if (listed := _records(content)) is None else listed
        if not any(isinstance(record, dict) for record in records) and records:
            raise UserError(f'{path}: expected a Snips dataset, or a list of objects like {{"text": "play jazz"}}.')
        if listed is None and not any(_is_text(content[name]) for name in candidates("text", content, columns)):
            raise UserError(
                f"{path}: this JSON fits no known layout of utterances; its keys are {', '.join(list(content)[:12])}. "
                'Export the training data itself, or save it as a list of objects like {"text": "play jazz"}.'
            )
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

    def synonyms(self, path: Path) -> Iterable[tuple[str, str]]:
        content = load_json(path)
        return synonyms_in([get(content, f"{_RASA}.entity_synonyms"), get(content, "entities")])

    def unread(self, path: Path) -> list[str]:
        content = load_json(path)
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
        others = {name: value for name, value in self.items() if name not in ("data", "chunks", "describe")}
        return from_chunks(
            self.get("data"), lambda c: (c.get("slot_name") or c.get("entity"), c.get("entity")), **others
        )


def _records(content: Any) -> list[Any] | None:
    """The utterances of a known layout."""
    if isinstance(content, list):
        return content
    if not isinstance(content, dict):
        return None
    if isinstance(examples := get(content, f"{_RASA}.common_examples"), list):
        return examples
    if isinstance(intents := content.get("intents"), dict):
        by_intent = {name: get(intent, "utterances") for name, intent in intents.items()}
    elif any(items(item, "data") for value in content.values() for item in items(value)):
        by_intent = content
    else:
        return _by_column(content)
    return [
        _Snips(item if isinstance(item, dict) else {}, intent=name)
        for name, listed in by_intent.items()
        for item in (listed if isinstance(listed, list) else [None])
    ]


def _is_text(value: Any) -> bool:
    return not isinstance(value, dict) and all(isinstance(token, str) for token in items(value))


def _by_column(content: dict[str, Any]) -> list[Any] | None:
    """A table as pandas saves it by default, with a list or an object for each column."""
    if not set(candidates("text", content, USUAL)) - set(TOKEN_COLUMNS):
        return None
    cells = [dict(enumerate(value)) if isinstance(value, list) else value for value in content.values()]
    if not all(isinstance(column, dict) and column.keys() == cells[0].keys() for column in cells):
        return None
    return [{name: column[key] for name, column in zip(content, cells, strict=True)} for key in cells[0]]
