"""Rasa's tracker events: the user's turns, each with the logged answer of the model that heard it.

They come as one tracker or a list of them (JSON), or as a tracker or an event a line (JSON Lines).
"""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from nlusift.data.formats.base import Format, Located, broken
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.jsonl import json_fault
from nlusift.data.formats.records import OUR_COLUMNS, utterance_of
from nlusift.data.formats.streams import document, lines, suffix
from nlusift.errors import UserError

_EVENT = re.compile(r'"event"\s*:\s*"(?:user|bot|action|session_started)"')
_SIGN = re.compile(r'"parse_data"\s*:|"action_(?:listen|session_start)"')
_PAYLOAD = re.compile(r"/[\w/.-]+\s*(?:\{.*\})?", re.DOTALL)
"""What a button sends, such as `/affirm`. The model never reads it."""
_LINES_SNIFFED = 500

RESPONSE_KEYS = "response_keys"
"""The field of a turn that holds `response_keys`."""


class RasaTracker(Format):
    name = "Rasa tracker events"
    unit = "event"

    def claims(self, path: Path) -> bool:
        if suffix(path) not in (".json", ".jsonl", ".ndjson") or not path.is_file():
            return False
        try:
            start = "\n".join(itertools.islice(lines(path), _LINES_SNIFFED))
        except UserError:
            return False
        return bool(_EVENT.search(start) and _SIGN.search(start))

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        events = (event for value in _values(path) for event in _events(value))
        for number, event in enumerate(events, 1):
            text, parsed = event.get("text"), event.get("parse_data")
            if event.get("event") != "user" or not isinstance(text, str) or _PAYLOAD.fullmatch(text.strip()):
                continue
            parsed = parsed if isinstance(parsed, dict) else {}
            record: dict[str, Any] = {name: event[name] for name in ("text", "sender_id", "timestamp") if name in event}
            if isinstance(intent := parsed.get("intent"), dict):
                record |= {"intent": {"confidence": None} | intent, "slots": parsed.get("entities")}
                record |= {"intent_ranking": parsed["intent_ranking"]} if parsed.get("intent_ranking") else {}
                record |= {RESPONSE_KEYS: keys} if (keys := response_keys(parsed.get("response_selector"))) else {}
            try:
                yield number, utterance_of(record, OUR_COLUMNS)
            except ValueError as error:
                raise broken(path, number, error, self.unit) from None


FORMAT = RasaTracker()


def response_keys(selectors: Any) -> dict[str, str]:
    """Rasa logs a retrieval intent as `faq`. Its response selector has the full name, such as `faq/hours`."""
    found = (
        [each.get("response") for each in selectors.values() if isinstance(each, dict)]
        if isinstance(selectors, dict)
        else []
    )
    keys = [each.get("intent_response_key") for each in found if isinstance(each, dict)]
    return {key.partition("/")[0]: key for key in keys if isinstance(key, str)}


def _values(path: Path) -> Iterator[Any]:
    filled = ((number, line) for number, line in enumerate(lines(path), 1) if line.strip())
    for position, (number, line) in enumerate(filled):
        try:
            yield from_json(line)
        except ValueError as error:
            if position:
                raise broken(path, number, json_fault(error)[1]) from None
            yield _whole(path)
            return


def _whole(path: Path) -> Any:
    try:
        return from_json(document(path))
    except ValueError as error:
        raise broken(path, *json_fault(error)) from None


def _events(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _events(item)
    elif isinstance(value, dict) and isinstance(value.get("events"), list):
        sender = {"sender_id": value["sender_id"]} if "sender_id" in value else {}
        yield from (sender | event for event in _events(value["events"]))
    elif isinstance(value, dict):
        yield value
