"""Slots in a spreadsheet's row, in forms that stay right when a person edits the text."""

import re
from typing import Any

from nlusift.data.formats.offsets import on_word_edges
from nlusift.data.formats.rasa_markup import marked_up, parse_example
from nlusift.data.formats.records import OUR_COLUMNS, utterance_of

MAY_BE_MARKED = r"\][(\[{]"
_MARK = re.compile(
    r"""\[[^\[\]]++\](?:
        \((?!www\.|[\w.-]+\.(?:com|org|net|io|html?|pdf|md|png|jpg)\))\w[\w.\- ]*+(?:\)|$)  # not a Markdown link
        | \[?\{\s*"entity"
    )""",
    re.VERBOSE,
)


def has_marks(text: Any) -> bool:
    """Whether a cell marks slots as Rasa does: `play [jazz](genre)`."""
    return isinstance(text, str) and "]" in text and bool(_MARK.search(text))


def anchored_record(record: dict[str, Any]) -> dict[str, Any]:
    """A record whose slots carry their words, and whose text will not be taken for one with marks."""
    text = record["text"]
    if not record.get("slots"):
        return {"slots": "null"} | record if has_marks(text) else record
    spans = [(slot["start"], slot["end"]) for slot in record["slots"]]
    words = [{"words" if on_word_edges(span, text) else "text": text[slice(*span)]} for span in spans]
    return record | {"slots": [slot | own for slot, own in zip(record["slots"], words, strict=True)]}


def inline_record(record: dict[str, Any]) -> dict[str, Any]:
    """A record with its slots marked in its text, if marks can hold them."""
    if record.get("slots"):
        row = utterance_of({name: record[name] for name in ("text", "slots")}, OUR_COLUMNS)
        marked = marked_up(row)
        try:
            text, slots = parse_example(marked)
        except ValueError:
            return anchored_record(record)
        if has_marks(marked) and utterance_of({"text": text, "slots": slots}, OUR_COLUMNS) == row:
            return {name: value for name, value in record.items() if name != "slots"} | {"text": marked}
    return anchored_record(record)
