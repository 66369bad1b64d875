"""`nlusift evaluate`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl
from rich.console import Group

from nlusift.atomic import atomic
from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.label_notes import first_few
from nlusift.data.utterance import SLOT_QUALIFIERS, Utterance
from nlusift.errors import UserError
from nlusift.metrics.breakdown import ClassScore, by_intent, by_slot_type
from nlusift.metrics.comparable import has_qualifier
from nlusift.metrics.confidence import COLUMNS, confidence_metrics
from nlusift.metrics.counts import count_rows
from nlusift.metrics.lining_up import lined_up
from nlusift.metrics.logged import likeliest, read_logged
from nlusift.metrics.scores import SLOT_METRICS, applicable_to, score
from nlusift.outputs import guard
from nlusift.report.document import Document, Line, Table
from nlusift.settings import checked

_PRINTED = 30
_STRICT = "slot_f1_strict"


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]
    """Fractions by metric, and the number of `utterances`."""
    domains: dict[str, dict[str, float]]
    """The same for each gold domain."""
    notes: list[str]
    intents: dict[str, ClassScore] = field(default_factory=dict)
    slots: dict[str, ClassScore] = field(default_factory=dict)

    def __rich__(self) -> Group:
        usual = [name for name in self.metrics if name not in (*COLUMNS, _STRICT)]
        further = [name for name in self.metrics if name not in usual]
        tables = [*_class_table("intent", self.intents), *_class_table("slot type", self.slots)]
        for title, names, domains in [("Scores", usual, self.domains), ("Further scores", further, {})]:
            lines = [
                Line([domain, *(format(figures[name], "," if name == "utterances" else ".4f") for name in names)])
                for domain, figures in [("all", self.metrics), *domains.items()]
            ]
            if names:
                tables.append(Table(title, ["", *names], lines))
        return Document(
            f"Predictions for {self.metrics['utterances']:,} gold rows", tables, notes=self.notes
        ).__rich__()


@checked
def evaluate(
    *,
    gold: Files,
    predictions: Files,
    out: Path | None = None,
    columns: Columns | None = None,
    prediction_columns: Columns | None = None,
) -> Evaluation:
    """Score any system's predictions: in all, and for each intent, slot type and domain.

    gold=FILES                       labelled utterances, in any format
    predictions=FILES                the system's answers to the same texts: a table, Rasa's parse output
                                     or tracker events, or the output of `nlusift predict`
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
    logged = read_logged(predicted_files, prediction_columns or Columns(), columns or Columns())
    guesses = lined_up(truth, logged.predicted, ", ".join(map(str, predicted_files)))

    counts = count_rows(truth, guesses)
    metrics = list(dict.fromkeys([*applicable_to(truth, guesses), *SLOT_METRICS]))

    def figures(rows: pl.DataFrame, more: dict[str, float]) -> dict[str, float]:
        return {metric: score(metric, rows) for metric in metrics} | more | {"utterances": len(rows)}

    further = {metric: score(metric, counts) for metric in confidence_metrics(counts)}
    notes = list(_notes(truth, guesses))
    if stray := sum(slot.stray for row in guesses for slot in row.slots):
        strict = [replace(row, slots=tuple(slot for slot in row.slots if not slot.stray)) for row in guesses]
        further[_STRICT] = score("slot_f1", count_rows(truth, strict))
        notes.append(
            f"Predicted slots that begin with a stray I- tag: {stray:,}. slot_f1 takes them as conlleval does; "
            "slot_f1_strict leaves them out, as strict IOB2 does."
        )
    if (surplus := len(logged.predicted) - len(truth)) > 0:
        notes.append(f"Predictions beyond the gold rows are not scored: {surplus:,}.")
    by_domain = counts.filter(pl.col("domain") != "").sort("domain").partition_by("domain")
    result = Evaluation(
        figures(counts, further),
        {rows["domain"][0]: figures(rows, {}) for rows in by_domain},
        notes,
        by_intent(truth, guesses),
        by_slot_type(truth, guesses),
    )
    if out:
        classes = {"intents": result.intents, "slots": result.slots}
        content = {
            **result.metrics,
            "domains": result.domains,
            **{kind: {name: own.figures() for name, own in scores.items()} for kind, scores in classes.items()},
            "notes": result.notes,
        }
        with atomic(out) as draft:
            draft.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return result


def _class_table(kind: str, scores: dict[str, ClassScore]) -> Iterator[Table]:
    worst = sorted(scores.items(), key=lambda item: item[1].f1)[:_PRINTED]
    confusions = any(own.confused_with for _, own in worst)
    lines = [
        Line(
            [name, *([own.confused_with or ""] if confusions else []), f"{own.gold:,}"]
            + [f"{value:.3f}" for value in (own.precision, own.recall, own.f1)]
        )
        for name, own in worst
    ]
    cut = f": {len(worst)} of {len(scores):,} (out= writes all)" if len(scores) > len(worst) else ""
    texts = [kind, "most often taken for"] if confusions else [kind]
    if lines:
        yield Table(f"By {kind}, worst first{cut}", [*texts, "gold", "precision", "recall", "F1"], lines, len(texts))


def _notes(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> Iterator[str]:
    unmarked = sum(not row.slots_marked for row in gold)
    if unmarked == len(gold):
        yield "The gold rows mark no slots, so slot_f1, sentence_acc and semer say nothing about slots."
    elif unmarked:
        yield f"Gold rows that do not mark slots are scored on their intent alone: {unmarked:,}."
    if any(row.slots for row in gold) and not any(row.slots for row in predicted):
        yield "The predictions have no slots, so every gold slot counts as missed."
    for name in SLOT_QUALIFIERS:
        if has_qualifier(gold, name) and not has_qualifier(predicted, name):
            yield f"The predictions have no {name}s, so {name}s are not scored."
    unanswered = [(truth, guess) for truth, guess in zip(gold, predicted, strict=True) if guess.intent is None]
    fallbacks = [(truth, guess) for truth, guess in unanswered if guess.extra.get("out_of_scope")]
    if fallbacks:
        right = sum(likeliest(guess) == truth.intent for truth, guess in fallbacks)
        ranked = f" In {right:,} of them the ranking's first intent was right." if right else ""
        yield f"Fallbacks (nlu_fallback) are right only for out-of-scope rows: {len(fallbacks):,}.{ranked}"
    if len(unanswered) > len(fallbacks):
        yield f"Predictions without an intent count as wrong: {len(unanswered) - len(fallbacks):,}."
    wanted, given = ({row.intent for row in rows if row.intent} for rows in (gold, predicted))
    if not wanted & given:
        yield "No predicted intent occurs in the gold rows. Check that both files name intents alike."
    elif wanted - given:
        yield f"These gold intents are never predicted: {first_few(sorted(wanted - given))}."
