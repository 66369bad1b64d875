import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from rich.table import Table
from rich.text import Text

from nlusift.data.atomic import atomic, refuse_overwrite
from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.formats.columns import candidates
from nlusift.data.formats.records import OUR_COLUMNS, utterance_of
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError
from nlusift.metrics.counts import INTENT_SEPARATOR, count_rows
from nlusift.metrics.scores import applicable, score
from nlusift.settings import checked

_ONE_FOR_ONE = "Give one prediction for each gold row, in the same order."
_PREDICTION = re.compile(r"(?i)(y_)?pred(icted|iction)?([_ ]?(intent|label))?|(intent|label)[_ ]pred(icted|iction)?")


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]
    """Fractions by metric, and the number of `utterances`."""
    domains: dict[str, dict[str, float]]
    """The same for each gold domain."""
    notes: list[str]

    def __rich__(self) -> Table:
        table = Table(
            box=None, padding=(0, 1, 0, 0), pad_edge=False, caption="\n".join(self.notes), caption_justify="left"
        )
        table.add_column(overflow="fold")
        for name in self.metrics:
            table.add_column(name, justify="right", no_wrap=True)
        for name, figures in [("all", self.metrics), *self.domains.items()]:
            cells = (f"{value:,}" if key == "utterances" else f"{value:.4f}" for key, value in figures.items())
            table.add_row(Text(name), *cells)
        return table


@checked
def evaluate(
    *,
    gold: Files,
    predictions: Files,
    out: Path | None = None,
    columns: Columns | None = None,
    prediction_columns: Columns | None = None,
) -> Evaluation:
    """Score any system's predictions: intent accuracy, slot F1, sentence accuracy and SemER, in all and by domain.

    gold=FILES                       labelled utterances, in any format
    predictions=FILES                the same texts in the same order, with the system's labels
    out=FILE.json                    where to write the figures, as fractions; without it they are only printed
    columns.intent=NAME              for a gold column without a usual name; also .text=, .domain= and .slots=
    prediction_columns.intent=NAME   the same for the predictions, which may be other columns of the gold file

    Example: nlusift evaluate gold=test.jsonl predictions=predicted.jsonl out=scores.json
    """
    gold_files, predicted_files = expand(gold), expand(predictions)
    if out:
        refuse_overwrite(out, gold_files + predicted_files)
        if out.suffix.lower() != ".json" or out.is_dir():
            raise UserError(f"out={out}: the figures are written as JSON. Give a file's name that ends in .json.")
    truth = read_utterances(gold_files, columns or Columns())
    name = ", ".join(map(str, predicted_files))
    predicted = _read_predictions(predicted_files, prediction_columns or Columns(), columns or Columns(), name)
    guesses = _lined_up(truth, predicted, name)

    counts = count_rows(truth, guesses)
    metrics = applicable(
        slots=True,
        domains=any(row.domain for row in truth) and any(row.domain for row in guesses),
        multi_intent=any(INTENT_SEPARATOR in (row.intent or "") for row in truth),
    )

    def figures(rows: pl.DataFrame) -> dict[str, float]:
        return {metric: score(metric, rows) for metric in metrics} | {"utterances": len(rows)}

    by_domain = counts.filter(pl.col("domain") != "").sort("domain").partition_by("domain")
    result = Evaluation(
        figures(counts), {rows["domain"][0]: figures(rows) for rows in by_domain}, _notes(truth, guesses)
    )
    if out:
        content = {**result.metrics, "domains": result.domains, "notes": result.notes}
        with atomic(out) as draft:
            draft.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return result


def _read_predictions(files: list[Path], columns: Columns, gold_columns: Columns, name: str) -> list[Utterance]:
    """A file that has gold labels beside the predicted ones must not be scored on the former."""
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
    if rows and all(isinstance(row.extra.get("predicted"), dict) for row in rows):  # as a run's folder has them
        try:
            return [utterance_of({"text": row.text} | row.extra["predicted"], OUR_COLUMNS) for row in rows]
        except ValueError as error:
            raise UserError(f"{name}, in the field predicted: {error}") from None
    if column := next((field for row in rows for field in row.extra if _PREDICTION.fullmatch(field)), None):
        raise UserError(f"{name}: say which column holds the predictions, as in prediction_columns.intent={column}.")
    if rows and not any(row.intent for row in rows):
        raise UserError(f"{name}: no row has an intent. Name its column with prediction_columns.intent=NAME.")
    return rows


def _lined_up(gold: Sequence[Utterance], predicted: Sequence[Utterance], name: str) -> list[Utterance]:
    """The predictions on the gold texts. Systems change spacing and letter case, so those may differ."""
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=False), 1):
        if _letters(truth) != _letters(guess):
            shuffled = Counter(map(_letters, gold)) == Counter(map(_letters, predicted))
            cause = " The rows are in another order." if shuffled else ""
            if len(gold) != len(predicted):
                cause = f" There are {len(predicted):,} predictions for {len(gold):,} gold rows."
            raise UserError(
                f'{name}, row {number}: "{guess.text[:60]}" stands where the gold file has "{truth.text[:60]}".'
                f"{cause} {_ONE_FOR_ONE}"
            )
    if len(gold) != len(predicted):
        raise UserError(f"{name}: {len(predicted):,} predictions for {len(gold):,} gold rows. {_ONE_FOR_ONE}")
    return [_moved(guess, truth.text) for truth, guess in zip(gold, predicted, strict=True)]


def _letters(row: Utterance) -> tuple[str, ...]:
    return tuple(character.casefold() for character in row.text if not character.isspace())


def _moved(row: Utterance, text: str) -> Utterance:
    """A row's slots on the same characters of a text that is spaced otherwise."""
    if row.text == text:
        return row
    old, new = ([at for at, character in enumerate(each) if not character.isspace()] for each in (row.text, text))
    covered = [
        (slot, [to for at, to in zip(old, new, strict=True) if slot.start <= at < slot.end]) for slot in row.slots
    ]
    return replace(row, text=text, slots=tuple(Slot(slot.type, at[0], at[-1] + 1) for slot, at in covered if at))


def _notes(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> list[str]:
    notes = []
    if not any(row.slots for row in gold):
        notes.append("The gold rows have no slots, so slot_f1 says nothing about the system.")
    elif not any(row.slots for row in predicted):
        notes.append("The predictions have no slots, so every gold slot counts as missed.")
    if unanswered := sum(row.intent is None for row in predicted):
        notes.append(f"Predictions without an intent count as wrong: {unanswered:,}.")
    if not {row.intent for row in gold} & {row.intent for row in predicted}:
        notes.append("No predicted intent occurs in the gold rows. Check that both files name intents alike.")
    return notes
