"""Tasks for doccano, with the model's guess as each one's label. Its exports are read as plain JSON Lines."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from nlusift.data.formats import jsonl
from nlusift.data.formats.base import Format, Located
from nlusift.data.formats.columns import USUAL, Columns
from nlusift.data.formats.exports import children, get
from nlusift.data.formats.marks import GUESS
from nlusift.data.formats.records import from_labelling_tool, json_text, records_of
from nlusift.data.formats.streams import first_lines, suffix
from nlusift.data.formats.votes import agreed, by_task
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance

_PREFILLED = "prefilled"
"""Marks a task whose label is only a guess, since doccano has no other place for one."""


class Doccano(Format):
    name = "doccano"
    suffixes = (".doccano.jsonl",)

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        return True

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        """In a file that nobody has labelled yet, the guesses are no labels."""
        rows = list(jsonl.FORMAT.read(path, columns))
        guessed = [row for _, row in rows if row.extra.get(_PREFILLED)]
        is_export = any("Comments" in row.extra or row.intent != row.extra.get(GUESS) for row in guessed)
        for number, row in rows:
            intent = None if row.extra.get(_PREFILLED) and not is_export else row.intent
            yield number, replace(row, intent=intent, extra={k: v for k, v in row.extra.items() if k != _PREFILLED})

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        """For a project of intent detection and slot filling if any row has slots, and else of text classification."""
        with_slots = any(row.slots for row in rows)
        tasks = (_task(row, record, with_slots=with_slots) for row, record in zip(rows, records_of(rows), strict=True))
        path.write_text("".join(json_text(task) + "\n" for task in tasks), encoding="utf-8", newline="")


class Annotators(Format):
    """An export's zip, unpacked: a file for each annotator, with the same tasks in each."""

    name = "doccano's files by annotator"
    unit = "utterance"

    def claims(self, path: Path) -> bool:
        files = children(path)
        if len(files) < 2 or not all(suffix(file) == ".jsonl" for file in files):
            return False
        first = _first_task(files[0])
        return first is not None and all(_first_task(file) == first for file in files[1:])

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        return True

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        rows = (row for file in children(path) for _, row in jsonl.FORMAT.read(file, columns))
        return agreed(by_task(rows), path, self.unit)


FORMATS = (Doccano(), Annotators())


def _first_task(path: Path) -> tuple[Any, Any] | None:
    with contextlib.suppress(ValueError):
        record = from_json("".join(first_lines(path)[:1]))
        if get(record, "id") is not None and from_labelling_tool([record], USUAL):
            return record["id"], record.get("text", record.get("data"))
    return None


def _task(row: Utterance, record: dict[str, Any], *, with_slots: bool) -> dict[str, Any]:
    intent = row.intent or row.extra.get(GUESS)
    labels = str(intent).split(INTENT_SEPARATOR) if intent else []
    spans = [[slot.start, slot.end, slot.type] for slot in row.slots]
    own = {"text": row.text} | ({"cats": labels, "entities": spans} if with_slots else {"label": labels})
    others = {name: value for name, value in record.items() if name not in ("text", "intent", "slots")}
    renamed = {f"other_{name}" if name in own else name: value for name, value in others.items()}
    return own | renamed | ({_PREFILLED: True} if intent and not row.intent else {})
