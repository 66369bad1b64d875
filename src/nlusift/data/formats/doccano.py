"""Tasks for doccano, with the model's guess as each one's label. Its exports are read as plain JSON Lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nlusift.data.formats import jsonl
from nlusift.data.formats.base import Format, Located
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.marks import GUESS
from nlusift.data.formats.records import json_text, records_of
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


FORMAT = Doccano()


def _task(row: Utterance, record: dict[str, Any], *, with_slots: bool) -> dict[str, Any]:
    intent = row.intent or row.extra.get(GUESS)
    labels = str(intent).split(INTENT_SEPARATOR) if intent else []
    spans = [[slot.start, slot.end, slot.type] for slot in row.slots]
    own = {"text": row.text} | ({"cats": labels, "entities": spans} if with_slots else {"label": labels})
    others = {name: value for name, value in record.items() if name not in ("text", "intent", "slots")}
    renamed = {f"other_{name}" if name in own else name: value for name, value in others.items()}
    return own | renamed | ({_PREFILLED: True} if intent and not row.intent else {})
