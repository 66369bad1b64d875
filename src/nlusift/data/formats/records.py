"""Between utterances and records: the objects of a JSON file, or the rows of a table."""

import itertools
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from nlusift.data.formats.annotations import read_slots
from nlusift.data.formats.columns import USUAL_NAMES, Columns, Found, find_columns
from nlusift.data.formats.marks import RAW_INTENT, with_fields
from nlusift.data.utterance import Utterance

OUR_COLUMNS = Found(*USUAL_NAMES)

PADDING = " \t\r\n\xa0\u3000\u200b\ufeff"
"""What may stand around a label without being part of it."""


def columns_of(records: Iterable[Any], columns: Columns, path: Path) -> Found:
    """Find the columns among the first records' fields. One that they lack may still come later, by its own name."""
    first = (record for record in itertools.islice(records, 1000) if isinstance(record, dict))
    found = find_columns(dict.fromkeys(itertools.chain(*first)), columns, path)
    later = {role: role for role in USUAL_NAMES if getattr(columns, role) is None and role not in found}
    return found._replace(**{role: getattr(found, role) or name for role, name in later.items()})


def utterance_of(record: Any, found: Found) -> Utterance:
    """Raises `ValueError` with the cause, for the caller to add the place."""
    if not isinstance(record, dict):
        raise ValueError('not an object. Each row should look like {"text": "play jazz", "intent": "PlayMusic"}.')
    if found.text not in record:
        raise ValueError(f"no {found.text} field. Add it, or remove the row.")
    text = record[found.text]
    if isinstance(text, list) and all(isinstance(token, str) for token in text):
        text = " ".join(text)
    text = _as_text(text, found.text)
    intent, marks = record.get(found.intent), record.get(found.slots)
    extra = {name: value for name, value in record.items() if name not in found}
    if isinstance(intent, dict) and "confidence" in intent:  # a model's logged answer, as Rasa writes it
        extra |= {RAW_INTENT: intent} | ({"raw_slots": marks} if marks else {})
        intent = marks = None
    slots = read_slots(marks, text)
    return Utterance(
        text,
        label_of(_as_text(intent, found.intent)),
        label_of(_as_text(record.get(found.domain), found.domain)),
        slots,
        extra,
        no_slots=not slots and (isinstance(marks, list) or (isinstance(marks, str) and bool(marks.strip()))),
    )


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
