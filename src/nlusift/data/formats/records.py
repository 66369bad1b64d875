"""Between utterances and records: the objects of a JSON file, or the rows of a table."""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from nlusift.data.formats.annotations import NESTED, holds_slots, read_slots, top_intent, unpacked, without_marks
from nlusift.data.formats.columns import SAMPLE_ROWS, USUAL_NAMES, Columns, Found, candidates, find_columns, plain_name
from nlusift.data.formats.marks import RAW_INTENT, UNPLACED, with_fields
from nlusift.data.utterance import INTENT_SEPARATOR, Slot, Utterance

OUR_COLUMNS = Found(*USUAL_NAMES)
TOKEN_COLUMNS = ("tokens", "words")

PADDING = " \t\r\n\xa0\u3000\u200b\ufeff"
"""What may stand around a label without being part of it."""


def columns_of(records: Iterable[Any], columns: Columns, path: Path) -> Found:
    """Find the columns among the first records' fields. One that they lack may still come later, by its own name."""
    sample = [record for record in itertools.islice(records, SAMPLE_ROWS) if isinstance(record, dict)]
    found = find_columns(dict.fromkeys(itertools.chain(*sample)), columns, path, sample)
    later = {role: role for role in USUAL_NAMES if getattr(columns, role) is None and role not in found}
    return found._replace(**{role: getattr(found, role) or name for role, name in later.items()})


def utterance_of(record: Any, found: Found) -> Utterance:
    """Raises `ValueError` with the cause, for the caller to add the place."""
    if not isinstance(record, dict):
        raise ValueError('not an object. Each row should look like {"text": "play jazz", "intent": "PlayMusic"}.')
    if found.text not in record:
        raise ValueError(f"no {found.text} field. Add it, or remove the row.")
    text, tokens = _text_and_tokens(record, found)
    intent, marks = record.get(found.intent), record.get(found.slots)
    extra = {name: value for name, value in record.items() if name not in found}
    if not isinstance(intent, str | None) or (intent and re.match(NESTED, intent)):
        intent = unpacked(intent)
        if isinstance(intent, dict) and "confidence" in intent:  # a model's logged answer, as Rasa writes it
            extra |= {RAW_INTENT: intent} | ({"raw_slots": marks} if marks else {})
            intent = marks = None
        elif marks is None and holds_slots(intent):
            intent, marks = None, intent
        intent = INTENT_SEPARATOR.join(dict.fromkeys(_labels(intent, found.intent)))
    slots: tuple[Slot, ...] = ()
    unplaced: list[str] = []
    if (marks := unpacked(marks)) is not None:
        slots = read_slots(marks, text, tokens, unplaced)
        intent = intent or top_intent(marks)
    domain = label_of(_as_text(record.get(found.domain), found.domain))
    if intent and domain and is_hwu(found):
        intent = f"{domain}_{intent.strip(PADDING)}"
    if unplaced:
        extra[UNPLACED] = unplaced
    no_slots = marks is not None and not slots and not unplaced
    return Utterance(text, label_of(intent or ""), domain, slots, extra, no_slots=no_slots)


def is_hwu(found: Found) -> bool:
    """The HWU corpus names an intent by two columns: `alarm` and `query` are `alarm_query`."""
    return found.domain is not None and _is_annotation(found.slots)


def from_labelling_tool(records: Iterable[Any], columns: Columns) -> bool:
    """Whether records have lists of labels, or doccano's fields, so that some may have no label yet."""
    sample = [record for record in itertools.islice(records, SAMPLE_ROWS) if isinstance(record, dict)]
    names = dict.fromkeys(itertools.chain(*sample))
    intents = candidates("intent", names, columns)
    is_doccano = "Comments" in names or names.keys() >= {"id", "data", "label"}
    return is_doccano or any(isinstance(record.get(name), list) for record in sample for name in intents)


def label_of(text: str) -> str | None:
    """A label without its padding and with its accents composed, so that labels which look the same are."""
    return unicodedata.normalize("NFC", text.strip(PADDING)) or None


def record_of(row: Utterance) -> dict[str, Any]:
    """An utterance as the JSONL format has it. A field named like one of ours gets the prefix `other_`."""
    slots = [{"type": slot.type, "start": slot.start, "end": slot.end} | _others(slot.extra) for slot in row.slots]
    labels = {"intent": row.intent, "domain": row.domain, "slots": slots}
    extra = {f"other_{name}" if name in USUAL_NAMES else name: value for name, value in row.extra.items()}
    return {"text": row.text} | {name: value for name, value in labels.items() if value} | extra


def records_of(rows: Sequence[Utterance]) -> list[dict[str, Any]]:
    """The records of one file, which keep "none" apart from "not marked"."""
    implied = any(row.slots for row in rows)
    return [
        record_of(row) | ({"slots": []} if row.no_slots and not row.slots and not (implied and row.intent) else {})
        for row in with_fields(rows)
    ]


def cell_text(value: Any) -> str | None:
    """A value for a column of text: a list or an object as JSON."""
    return value if isinstance(value, str | None) else json_text(value).strip('"')


def json_text(value: Any) -> str:
    def plain(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else str(other)

    return to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=plain).decode()


@functools.cache
def _is_annotation(name: str | None) -> bool:
    return plain_name(name or "") == "answerannotation"


def _text_and_tokens(record: dict[str, Any], found: Found) -> tuple[str, list[str] | None]:
    text, tokens = record[found.text], record.get("tokens")
    if found.text in TOKEN_COLUMNS:
        text = unpacked(text)
    if isinstance(text, list) and all(isinstance(token, str) for token in text):
        return " ".join(text), text if all(token.strip() for token in text) else None
    text = _as_text(text, found.text)
    if found.text == found.slots:
        return without_marks(text), None
    if not isinstance(tokens, list) or found.slots not in record:
        return text, None
    words: list[Any] = [
        token.get("surface", token.get("text")) if isinstance(token, dict) else token for token in tokens
    ]
    return text, words if all(isinstance(word, str) for word in words) else None


def _labels(value: Any, name: str | None) -> Iterator[str]:
    """The labels in a list of them, or in what Label Studio makes of several choices."""
    if isinstance(value, list):
        yield from (label for item in value for label in _labels(item, name))
    elif isinstance(value, dict) and isinstance(value.get("taxonomy"), list):
        yield from ("/".join(_labels(path, name)) for path in value["taxonomy"])
    elif isinstance(value, dict) and (key := next((key for key in ("choices", "label") if key in value), None)):
        yield from _labels(value[key], name)
    elif label := _as_text(value, name).strip(PADDING):
        yield label


def _others(extra: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in extra.items() if name not in ("type", "start", "end")}


def _as_text(value: Any, name: str | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise ValueError(f"{name} holds a list or an object, {json_text(value)[:60]}. It should be one piece of text.")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    # A column of whole numbers with a gap in it leaves pandas as floats.
    return cell_text(int(value) if isinstance(value, float) and value.is_integer() else value) or ""
