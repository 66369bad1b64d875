"""The settled texts that the training data does not hold, remembered in a hidden file beside it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from nlusift.data.formats import read_utterances
from nlusift.data.utterance import Utterance

Outcome = Literal["skipped", "removed", "test", "edited", "out_of_scope", "kept"]
"""`edited` is a text as it stood before its edit. `kept` is a training row whose label was confirmed in an audit."""


def settled_path(train: Path) -> Path:
    whole = train.resolve() if train.name in ("", "..") else train
    return whole.with_name(f".{whole.name}.settled.jsonl")


def read_settled(paths: Iterable[Path]) -> list[Utterance]:
    """What `merge` remembered beside these training files. Each row has its `Outcome` in `extra["answer"]`."""
    found = [path for path in map(settled_path, paths) if path.is_file()]
    return read_utterances(found, labelled=False) if found else []


def out_of_scope_texts(settled: Iterable[Utterance]) -> list[str]:
    return [row.text for row in settled if row.extra.get("answer") == "out_of_scope"]


def settled_row(text: str, outcome: Outcome, intent: str | None = None) -> Utterance:
    return Utterance(text, intent, extra={"answer": outcome})


def settled_text(rows: Iterable[Utterance]) -> str:
    records = ({"text": row.text, "intent": row.intent, "answer": row.extra.get("answer")} for row in rows)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
