"""The settled texts that the training data does not hold, remembered in a hidden file beside it."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from nlusift.atomic import atomic
from nlusift.data.formats import read_located
from nlusift.data.utterance import Utterance

Outcome = Literal["skipped", "removed", "test", "edited", "out_of_scope", "kept"]
"""`edited` is a text as it stood before its edit. `kept` is a training row whose label was confirmed in an audit."""


def settled_path(train: Path) -> Path:
    whole = train.resolve() if train.name in ("", "..") else train
    return whole.with_name(f".{whole.name}.settled.jsonl")


def read_settled(paths: Iterable[Path]) -> list[Utterance]:
    """What `merge` remembered beside these training files. Each row has its `Outcome` in `extra["answer"]`."""
    found = [path for path in map(settled_path, paths) if path.is_file()]
    return [row for rows in read_located(found).values() for _, row in rows]


def out_of_scope_texts(settled: Iterable[Utterance]) -> list[str]:
    return [row.text for row in settled if row.extra.get("answer") == "out_of_scope"]


def settled_row(text: str, outcome: Outcome, intent: str | None = None) -> Utterance:
    return Utterance(text, intent, extra={"answer": outcome})


def remember(path: Path, earlier: Sequence[Utterance], new: Sequence[Utterance]) -> None:
    """Write the earlier rows and then the new ones, each once. With nothing to remember there is no file."""
    records = ({"text": row.text, "intent": row.intent, "answer": row.extra.get("answer")} for row in [*earlier, *new])
    text = "".join(dict.fromkeys(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
    if not text:
        path.unlink(missing_ok=True)
    elif not path.is_file() or path.read_bytes() != text.encode():
        with atomic(path) as draft:
            draft.write_bytes(text.encode())
