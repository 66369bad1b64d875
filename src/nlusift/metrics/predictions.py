"""Files of predictions: a run's, with each answer beside its gold row, and any other system's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nlusift.data.formats import Columns, read_utterances, write_utterances
from nlusift.data.formats.columns import candidates
from nlusift.data.formats.records import OUR_COLUMNS, record_of, utterance_of
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_FIELD = "predicted"
_PREDICTION = re.compile(r"(?i)(y_)?pred(icted|iction)?([_ ]?(intent|label))?|(intent|label)[_ ]pred(icted|iction)?")


def write_beside_gold(gold: Sequence[Utterance], predicted: Sequence[Utterance], folder: Path, test_set: str) -> None:
    pairs = zip(gold, predicted, strict=True)
    rows = [replace(row, extra={**row.extra, _FIELD: record_of(guess)}) for row, guess in pairs]
    write_utterances(rows, folder / "predictions" / f"{test_set}.jsonl")


def prediction_files(folder: Path) -> dict[str, Path]:
    """A run's, by test set, with the standard one first."""
    paths = sorted(folder.glob("predictions/*.jsonl"), key=lambda path: (path.stem != "test", path.stem))
    return {path.stem: path for path in paths}


def read_beside_gold(path: Path) -> tuple[list[Utterance], list[Utterance]]:
    """The gold rows of one of a run's files, and the answers."""
    gold = read_utterances(path, labelled=False)
    return gold, _answers(gold, str(path))


def read_predictions(files: list[Path], columns: Columns, gold_columns: Columns) -> list[Utterance]:
    """A file that has gold labels beside the predicted ones must not be scored on the former."""
    name = ", ".join(map(str, files))
    try:
        rows = read_utterances(files, columns, labelled=False)
    except UserError as error:
        raise UserError(re.sub(r"\bcolumns\.(?=\w+=)", "prediction_columns.", str(error))) from None
    if columns.intent is not None:
        if not candidates("intent", {field for row in rows for field in row.extra}, gold_columns):
            return rows
        # The gold intents are in this file too, so a domain or slots that nobody named are gold as well.
        return [
            Utterance(row.text, row.intent, row.domain if columns.domain else None, row.slots if columns.slots else ())
            for row in rows
        ]
    if rows and all(isinstance(row.extra.get(_FIELD), dict) for row in rows):
        return _answers(rows, name)
    if column := next((field for row in rows for field in row.extra if _PREDICTION.fullmatch(field)), None):
        raise UserError(f"{name}: say which column holds the predictions, as in prediction_columns.intent={column}.")
    if rows and not any(row.intent for row in rows):
        raise UserError(f"{name}: no row has an intent. Name its column with prediction_columns.intent=NAME.")
    return rows


def _answers(rows: Sequence[Utterance], name: str) -> list[Utterance]:
    if not all(isinstance(row.extra.get(_FIELD), dict) for row in rows):
        raise UserError(f"{name}: a row has no prediction in its field {_FIELD}. Run the job again.")
    try:
        return [utterance_of({"text": row.text} | row.extra[_FIELD], OUR_COLUMNS) for row in rows]
    except ValueError as error:
        raise UserError(f"{name}, in the field {_FIELD}: {error}") from None
