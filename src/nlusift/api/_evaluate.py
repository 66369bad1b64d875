import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from rich.table import Table
from rich.text import Text

from nlusift.atomic import atomic
from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance
from nlusift.errors import UserError
from nlusift.metrics.counts import count_rows
from nlusift.metrics.lining_up import lined_up
from nlusift.metrics.predictions import read_predictions
from nlusift.metrics.scores import applicable, score
from nlusift.outputs import guard
from nlusift.settings import checked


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
        guard(out, inputs=gold_files + predicted_files)
        if out.suffix.lower() != ".json" or out.is_dir():
            raise UserError(f"out={out}: the figures are written as JSON. Give a file's name that ends in .json.")
    truth = read_utterances(gold_files, columns or Columns())
    predicted = read_predictions(predicted_files, prediction_columns or Columns(), columns or Columns())
    guesses = lined_up(truth, predicted, ", ".join(map(str, predicted_files)))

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


def _notes(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> list[str]:
    notes = []
    if not any(row.slots for row in gold):
        notes.append("The gold rows have no slots. Unless that is right, ignore slot_f1, sentence_acc and semer.")
    elif not any(row.slots for row in predicted):
        notes.append("The predictions have no slots, so every gold slot counts as missed.")
    if unanswered := sum(row.intent is None for row in predicted):
        notes.append(f"Predictions without an intent count as wrong: {unanswered:,}.")
    if not {row.intent for row in gold} & {row.intent for row in predicted}:
        notes.append("No predicted intent occurs in the gold rows. Check that both files name intents alike.")
    return notes
