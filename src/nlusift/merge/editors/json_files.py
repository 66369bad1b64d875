"""JSON Lines, and whole JSON files: a list of records, Rasa's older layout, or Snips."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nlusift.data.formats import Columns
from nlusift.data.formats.json_text import Style, parts_of, rebuilt, with_values
from nlusift.data.formats.records import OUR_COLUMNS, columns_of
from nlusift.data.formats.text_file import TextFile
from nlusift.data.utterance import Utterance
from nlusift.merge.editors.edits import Edits
from nlusift.merge.editors.fields import Fields, Record

_STYLE_SAMPLE = 100_000


def edit_json_lines(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    file = TextFile(source)
    lines = [file.lines[number - 1].rstrip("\r\n") for number, _ in edits.rows]
    records = [json.loads(line.strip(" \t\ufeff\x1a")) for line in lines]
    fields, style = _fields(records, edits, columns, source), Style(file.text[:_STYLE_SAMPLE], file.newline)

    def written(row: Utterance, position: int | None) -> str:
        if position is None:
            return file.ended([style.dumps(_new_record(row, fields, records))])
        return file.ended([with_values(lines[position], fields.changed(edits.rows[position][1], row), style)])

    edits.write_lines(file, out, lambda start: start + 1, written)


def edit_json(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    file = TextFile(source)
    text = file.text if file.text.strip() else "[]"
    content, style = json.loads(text), Style(text[:_STYLE_SAMPLE], file.newline)

    def edit_records(listed: str) -> str:
        parts = parts_of(listed)
        records = [part.value for part in parts]
        fields, after = _fields(records, edits, columns, source), edits.added_after()
        members = [style.dumps(_new_record(row, fields, records)) for row in after.get(-1, ())]
        for position, part in enumerate(parts):
            own = listed[part.start : part.end]
            if row := edits.changed.get(position):
                own = with_values(own, fields.changed(edits.rows[position][1], row), style)
            members += [] if position in edits.removed else [own]
            members += [style.like(_new_record(row, fields, records), listed, part) for row in after.get(position, ())]
        return rebuilt(listed, parts, members, style)

    if isinstance(content, list):
        file.write(edit_records(text), out)
    elif "rasa_nlu_data" in content:
        file.write(_within(text, ["rasa_nlu_data", "common_examples"], edit_records), out)
    elif isinstance(content.get("intents"), dict):
        file.write(_within(text, ["intents"], lambda part: _edit_snips(part, ["utterances"], edits, style)), out)
    elif all(isinstance(value, list) for value in content.values()):
        file.write(_edit_snips(text, [], edits, style), out)
    else:
        edit_json_lines(source, out, edits, columns)


def _fields(records: Sequence[Record], edits: Edits, columns: Columns, source: Path) -> Fields:
    found = columns_of(records, columns, source) if records else OUR_COLUMNS
    return Fields(found, records, [row for _, row in edits.rows], cells=False)


def _new_record(row: Utterance, fields: Fields, records: Sequence[Record]) -> dict[str, Any]:
    """The row's fields in the order of the first record's."""
    first = records[0] if records else {}
    values = {name: value for name, value in fields.of(row).items() if value not in (None, []) or name in first}
    return {name: values[name] for name in dict.fromkeys([*first, *values]) if name in values}


def _within(text: str, keys: Sequence[str], edit: Callable[[str], str]) -> str:
    """A text with the value at a path of keys edited."""
    if not keys:
        return edit(text)
    part = next((part for part in parts_of(text) if part.key == keys[0]), None)
    if part is None:
        raise ValueError(f"it has no {keys[0]}.")
    return text[: part.start] + _within(text[part.start : part.end], keys[1:], edit) + text[part.end :]


def _edit_snips(text: str, keys: Sequence[str], edits: Edits, style: Style) -> str:
    """`text` maps each intent to its list of utterances, by way of `keys`."""
    moved = {at: row for at, row in edits.changed.items() if row.intent != edits.rows[at][1].intent}
    added = Edits(edits.rows, [*moved.values(), *edits.added]).added_by_intent()
    entities = {slot.type: slot.extra.get("entity_type", slot.type) for _, row in edits.rows for slot in row.slots}
    positions = iter(range(len(edits.rows)))

    def utterance(row: Utterance) -> dict[str, Any]:
        chunks, done = [], 0
        for slot in sorted(row.slots, key=lambda slot: slot.start):
            if slot.start >= done:
                kind = {"entity": entities.get(slot.type, slot.type), "slot_name": slot.type}
                chunks += [{"text": row.text[done : slot.start]}]
                chunks += [{"text": row.value(slot)} | (kind if keys else {"entity": slot.type})]
                done = slot.end
        return {"data": [chunk for chunk in [*chunks, {"text": row.text[done:]}] if chunk["text"]]}

    def edit_list(listed: str, intent: str) -> str:
        parts, members = parts_of(listed), []
        for part, position in zip(parts, positions, strict=False):
            own = listed[part.start : part.end]
            if position not in moved and position not in edits.removed:
                row = edits.changed.get(position)
                members.append(with_values(own, utterance(row), style) if row else own)
        members += [style.like(utterance(row), listed, parts[-1] if parts else None) for row in added.pop(intent, ())]
        return rebuilt(listed, parts, members, style)

    intents, members = parts_of(text), []
    for part in intents:
        edited = _within(text[part.start : part.end], keys, lambda listed, p=part: edit_list(listed, p.key))  # type: ignore[misc]
        members.append(text[part.key_start : part.start] + edited)
    for intent, rows in added.items():
        listed = list(map(utterance, rows))
        value = style.like({keys[0]: listed} if keys else listed, text, intents[-1] if intents else None)
        members.append(style.dumps(intent) + style.colon + value)
    return rebuilt(text, intents, members, style)
