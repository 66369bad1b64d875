"""The two sides of a comparison, each a run, a model or a file of predictions, on the rows that they share."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from nlusift.data.formats import Columns
from nlusift.data.labels import LabelAligner, is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.metrics.counts import count_rows
from nlusift.metrics.lining_up import lined_up, matched
from nlusift.metrics.logged import read_logged
from nlusift.metrics.predictions import prediction_files, read_beside_gold
from nlusift.models.card import Card
from nlusift.runs.record import Record
from nlusift.settings import suggest

Predictor = Callable[[Path, Sequence[str]], list[Utterance]]
"""From a model's folder and texts to its answers."""


@dataclass(frozen=True)
class Source:
    """What a path has to offer."""

    path: Path
    predicted: list[Utterance] = field(default_factory=list)
    gold: list[Utterance] | None = None
    record: Record | None = None
    model: Path | None = None
    """A model that can answer further texts."""

    @classmethod
    def read(cls, path: Path, test_set: str, columns: Columns, gold_columns: Columns) -> "Source":
        model = next((folder for folder in (path / "model", path) if _holds_model(folder)), None)
        if (path / Record.FILE).is_file() and (found := prediction_files(path)):
            if test_set not in found:
                raise UserError(f"{path} has no test set {test_set}; {suggest(test_set, found)}")
            gold, predicted = read_beside_gold(found[test_set])
            return cls(path, predicted, gold, Record.read(path), model)
        if model:
            return cls(path, model=model)
        if path.is_dir() and not (path / "seq.in").is_file():
            raise UserError(f"{path} holds no finished run's predictions. Name one job's folder, a model, or a file.")
        logged = read_logged(path, columns, gold_columns)
        return cls(path, logged.predicted, logged.gold)

    @cached_property
    def intents(self) -> list[str] | None:
        """All that the model can answer, where its folder says."""
        return Card.read(self.model).labels.intents if self.model and (self.model / Card.FILE).is_file() else None

    def answers(self, rows: Sequence[Utterance], predict: Predictor) -> list[Utterance]:
        """The recorded answers if they cover the rows, or else the model's."""
        if self.model and None in matched(rows, self.predicted):
            return lined_up(rows, predict(self.model, [row.text for row in rows]), str(self.path))
        return lined_up(rows, self.predicted, str(self.path))


@dataclass(frozen=True)
class Side:
    """One source's answers to the gold rows."""

    name: str
    source: Source
    gold: list[Utterance]
    predicted: list[Utterance]

    @cached_property
    def counts(self) -> pl.DataFrame:
        return count_rows(self.gold, self.predicted)

    @cached_property
    def right(self) -> list[bool]:
        return [bool(right) for right in self.counts["intent_right"]]


def shared_gold(old: Source, new: Source) -> tuple[list[Utterance] | None, list[str]]:
    """The gold rows that the sides bring, less those that a side has no answer to, and a note if rows were left out."""
    gold = new.gold or old.gold
    if gold is None:
        return None, []
    for run, other in ((old, new), (new, old)):
        if run.record and "refit" in run.record.details and other.model and not other.predicted:
            raise UserError(
                f"The test rows of {run.path} were held out of its training file, so {other.path} may have learnt "
                "them, as the run's saved model and its exports have. Give gold=FILE with other rows."
            )
    # A run's saved model may have learnt the other run's test rows, so only recorded answers count.
    recorded = [matched(gold, side.predicted) for side in (old, new) if side.predicted]
    shared = [row for row, *guesses in zip(gold, *recorded, strict=True) if None not in guesses]
    if not shared:
        raise UserError(f"{old.path} and {new.path} were tested on different utterances. Give gold=FILE.")
    if len(shared) == len(gold) == len(old.gold or gold):
        return shared, []
    sizes = " and ".join(f"{len(side.predicted):,}" for side in (old, new) if side.predicted)
    return shared, [f"The test sets differ ({sizes} rows), so only the {len(shared):,} shared rows are compared."]


def vanished(old: Side, new: Side) -> list[str]:
    """The intents that the old model gives and the new one no longer has.

    Where a model's own list is unknown, an intent has vanished if it was rightly given twice and is now never given.
    """
    spell = LabelAligner(old.gold, intents=old.source.intents or ()).intent
    before, after = _rightly_given(old), _rightly_given(new)
    if new.source.intents is not None:
        known = old.source.intents or [intent for intent in before if not is_out_of_scope(intent)]
        return sorted(set(known) - set(map(spell, new.source.intents)) - set(after))
    answers = {spell(row.intent) for row in new.source.predicted or new.predicted if row.intent}
    return sorted(intent for intent, rows in before.items() if rows > 1 and intent not in answers | set(after))


def _rightly_given(side: Side) -> Counter[str]:
    return Counter(row.intent or "" for row, right in zip(side.gold, side.right, strict=True) if right)


def _holds_model(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (Card.FILE, "config.json", "adapter_config.json"))
