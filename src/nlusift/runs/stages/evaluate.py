"""Scoring the model. No earlier stage's key knows of a test set, so test labels can steer nothing."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from nlusift.data.corpus import TRAFFIC
from nlusift.data.utterance import Utterance, fingerprint
from nlusift.metrics.comparable import outside
from nlusift.metrics.confidence import confidence_metrics
from nlusift.metrics.counts import count_rows
from nlusift.metrics.predictions import write_beside_gold
from nlusift.metrics.scores import applicable_to, score, wilson_interval
from nlusift.models.labels import Labels
from nlusift.models.protocol import Model
from nlusift.runs.record import COUNTS_FILE
from nlusift.runs.stages.base import Context, Plan, Stage, Summary


class Evaluate(Stage):
    name = "evaluate"
    version = 2

    def depends_on(self, plan: Plan) -> dict[str, Any]:
        data = plan.inputs.data
        return {
            "model": plan.model,
            "tests": {name: plan.inputs.whole_hashes[name] for name in data.tests},
            "valid": data.scored_valid and fingerprint(data.scored_valid),
            "traffic": plan.config.dataset.pool_name == TRAFFIC,
        }

    def compute(self, context: Context) -> Summary:
        model, data = context.model(), context.data
        valid = data.scored_valid or context.unlearnt_valid()
        answers: dict[str, Utterance] = {}

        def predict(rows: Sequence[Utterance]) -> list[Utterance]:
            """Test sets may share rows, which are predicted once."""
            if texts := [row.text for row in rows if row.text not in answers]:
                answers.update(zip(texts, model.predict(texts), strict=True))
            return [answers[row.text] for row in rows]

        counts, metrics = {}, {}
        for name, gold in data.tests.items():
            counts[name], metrics[name] = _scored(model, gold, predict(gold))
            write_beside_gold(gold, predict(gold), context.out, name)
        if context.config.dataset.pool_name == TRAFFIC:
            from nlusift.runs.traffic import traffic_counts

            for name, dialogues in traffic_counts(model, data.tests["test"], context.config.seed).items():
                counts[name], metrics[name] = dialogues, {"defect_rate": score("defect_rate", dialogues)}
        frames = [frame.with_columns(test_set=pl.lit(name)) for name, frame in counts.items()]
        table = pl.concat(frames, how="diagonal_relaxed")
        table.write_parquet(context.out / COUNTS_FILE, compression_level=15, statistics=False)

        valid_metrics = _scored(model, valid, predict(valid))[1] if valid else {}
        if data.scored_valid:  # its accuracy is that of the rows in scope, as on `test`
            inside = [row for row in valid if not outside(row)]
            valid_metrics |= _scored(model, inside, predict(inside))[1]
        notes = [_margin(counts["test"])] if data.spare_test else []
        return Summary(metrics=metrics, valid_metrics=valid_metrics, notes=notes)


def _scored(
    model: Model, gold: Sequence[Utterance], predicted: Sequence[Utterance]
) -> tuple[pl.DataFrame, dict[str, float]]:
    counts, labels = count_rows(gold, predicted), getattr(model, "labels", None)
    names = labels.metrics_on(gold) if isinstance(labels, Labels) else applicable_to(gold, predicted)
    return counts, {name: score(name, counts) for name in [*names, *confidence_metrics(counts)]}


def _margin(counts: pl.DataFrame) -> str:
    low, high = wilson_interval(int(counts["intent_right"].sum()), len(counts))
    return f"On these {len(counts):,} rows, the 95% interval of intent_acc is {low:.2f} to {high:.2f}."
