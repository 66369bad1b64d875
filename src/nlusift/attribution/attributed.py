"""An utterance with the attributions of its words."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

ATTRIBUTIONS_FILE = "attributions.jsonl"


class AttributedWord(NamedTuple):
    start: int
    end: int
    toward_true: float
    toward_predicted: float


@dataclass(frozen=True)
class Attributed:
    row: int
    """The utterance's position in the rows that were explained, from 0."""
    text: str
    true_class: str
    predicted_class: str
    words: tuple[AttributedWord, ...]
    """Every token, punctuation too."""
    completeness_error: float
    """The gap between the attributions' sum and the logit's change, over that change (at least 1). The worse of two."""
    steps: int

    @property
    def is_error(self) -> bool:
        return self.true_class != self.predicted_class


def write_attributions(rows: Iterable[Attributed], path: Path) -> None:
    path.write_text("".join(json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def read_attributions(path: Path) -> list[Attributed]:
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Attributed(**{**row, "words": tuple(AttributedWord(*word) for word in row["words"])}) for row in rows]
