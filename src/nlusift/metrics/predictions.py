"""A run's files of predictions, with each answer beside its gold row."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.formats.records import OUR_COLUMNS, record_of, utterance_of
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

PREDICTED_FIELD = "predicted"


def write_beside_gold(gold: Sequence[Utterance], predicted: Sequence[Utterance], folder: Path, test_set: str) -> None:
    pairs = zip(gold, predicted, strict=True)
    rows = [replace(row, extra={**row.extra, PREDICTED_FIELD: record_of(guess)}) for row, guess in pairs]
    write_utterances(rows, folder / "predictions" / f"{test_set}.jsonl")


def prediction_files(folder: Path) -> dict[str, Path]:
    """A run's, by test set, with the standard one first."""
    paths = sorted(folder.glob("predictions/*.jsonl"), key=lambda path: (path.stem != "test", path.stem))
    return {path.stem: path for path in paths}


def read_beside_gold(path: Path) -> tuple[list[Utterance], list[Utterance]]:
    """The gold rows of one of a run's files, and the answers."""
    gold = read_utterances(path, labelled=False)
    return gold, answers_in(gold, str(path))


def answers_in(rows: Sequence[Utterance], name: str) -> list[Utterance]:
    if not all(isinstance(row.extra.get(PREDICTED_FIELD), dict) for row in rows):
        raise UserError(f"{name}: a row has no prediction in its field {PREDICTED_FIELD}. Run the job again.")
    try:
        return [utterance_of({"text": row.text} | row.extra[PREDICTED_FIELD], OUR_COLUMNS) for row in rows]
    except ValueError as error:
        raise UserError(f"{name}, in the field {PREDICTED_FIELD}: {error}") from None
