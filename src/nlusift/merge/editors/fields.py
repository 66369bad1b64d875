"""A row's fields in the manner of a file's other records: their names, their types and their way of marking slots."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nlusift.data.formats.annotations import cut_at_slots, word_spans
from nlusift.data.formats.columns import Found
from nlusift.data.formats.inline import has_marks
from nlusift.data.formats.rasa_markup import marked_up
from nlusift.data.tags import tags_of
from nlusift.data.utterance import Slot, Utterance

Record = Mapping[str, Any]


class Fields:
    def __init__(
        self, found: Found, records: Sequence[Record], rows: Sequence[Utterance], *, cells: bool, inline: bool = False
    ) -> None:
        """`records` are the file's own for `rows`. With `cells`, every value is text.

        With `inline`, a file that has no column for slots gets them in its texts.
        """
        self._found, self._cells = found, cells
        pairs = list(zip(records, rows, strict=True))
        self._sample = records[0] if records else {}
        # A class may be stored as a number, so its value is copied from a row that has it.
        self._labels = {
            (name, label): record[name]
            for record, row in pairs
            for name, label in ((found.intent, row.intent), (found.domain, row.domain))
            if name and record.get(name) not in (None, "")
        }
        marked = [(record.get(found.slots or ""), record[found.text], row) for record, row in pairs if row.slots]
        self._inline = cells and any(not marks and text != row.text for marks, text, row in marked)
        self._inline |= inline and not found.slots
        unmarked = [record.get(found.slots or "") for record, row in pairs if not row.slots]
        self._marks: Any = next(filter(None, [*(marks for marks, _, _ in marked), *unmarked]), [])
        self._no_marks = unmarked[0] if unmarked else []

    def of(self, row: Utterance) -> dict[str, Any]:
        """The text, and each label for which the file has a place."""
        found = self._found
        if is_tokens := isinstance(self._sample.get(found.text), list) or _is_tags(self._marks):
            row = _with_spaces_at_slots(row)
        text: Any = row.text.split() if is_tokens and isinstance(self._sample[found.text], list) else row.text
        fields = {found.text: marked_up(row) if self._inline else text}
        for name, label in ((found.intent, row.intent), (found.domain, row.domain)):
            if name and label:
                is_number = isinstance(self._sample.get(name), int) and label.isdecimal() and str(int(label)) == label
                fields[name] = self._labels.get((name, label), int(label) if is_number else label)
        if found.slots:
            marks = None if self._inline else self._slots(row)
            if self._cells and not row.slots and has_marks(row.text):
                marks = []  # says that the text's brackets mark nothing
            as_text = isinstance(marks, list) and (self._cells or isinstance(self._marks, str))
            fields[found.slots] = json.dumps(marks, ensure_ascii=False) if as_text else marks
        return fields

    def changed(self, old: Utterance, new: Utterance) -> dict[str, Any]:
        """The fields that differ between two rows."""
        before, after = self.of(old), self.of(new)
        return {name: value for name, value in after.items() if before.get(name) != value}

    def _slots(self, row: Utterance) -> Any:
        sample = _parsed(self._marks)
        if _is_tags(sample):
            tags = tags_of(row.slots, word_spans(row.text))
            return " ".join(tags) if isinstance(sample, str) else tags
        if isinstance(sample, str):
            return _massive(row)
        if isinstance(sample, dict):
            return {slot.type: row.value(slot) for slot in row.slots}
        if not row.slots:
            return self._no_marks
        return [_slot_like(sample[0] if sample else {}, slot, row) for slot in row.slots]


def _parsed(marks: Any) -> Any:
    return json.loads(marks) if isinstance(marks, str) and re.match(r'\s*(\[\s*[{"\]]|\{)', marks) else marks


def _is_tags(marks: Any) -> bool:
    tags = marks.split() if isinstance(marks := _parsed(marks), str) else marks
    return isinstance(tags, list) and bool(tags) and all(re.fullmatch(r"O|[BIESLU]-.+", str(tag)) for tag in tags)


def _slot_like(sample: Any, slot: Slot, row: Utterance) -> Any:
    if isinstance(sample, list):  # as doccano has them
        return [slot.start, slot.end, slot.type]
    kind = next((name for name in ("type", "entity", "slot", "label") if name in sample), "type")
    words = {name: row.value(slot) for name in ("value", "text", "words") if name in sample}
    fields = {kind: slot.type, "start": slot.start, "end": slot.end, **words, **slot.extra}
    return {name: fields[name] for name in dict.fromkeys([*sample, *fields]) if name in fields}


def _massive(row: Utterance) -> str:
    text, done = "", 0
    for slot in sorted(row.slots, key=lambda slot: slot.start):
        if slot.start >= done:
            text, done = f"{text}{row.text[done : slot.start]}[{slot.type} : {row.value(slot)}]", slot.end
    return text + row.text[done:]


def _with_spaces_at_slots(row: Utterance) -> Utterance:
    """A tag a word can mark a slot only if a space stands at each of its edges."""
    words = word_spans(row.text)
    cuts = sorted({start for start, _ in cut_at_slots(words, row)} - {start for start, _ in words})
    text = " ".join(row.text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    slots = tuple(
        replace(s, start=s.start + sum(cut <= s.start for cut in cuts), end=s.end + sum(cut < s.end for cut in cuts))
        for s in row.slots
    )
    return replace(row, text=text, slots=slots)
