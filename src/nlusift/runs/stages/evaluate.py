"""Scoring the final model. No earlier stage's key knows of a test set, so test labels can steer nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import polars as pl

from nlusift.data.corpus import TRAFFIC
from nlusift.data.utterance import Utterance
from nlusift.metrics.counts import count_rows
from nlusift.metrics.predictions import write_beside_gold
from nlusift.metrics.scores import score
from nlusift.runs.record import COUNTS_FILE
from nlusift.runs.stages.base import Context, Plan, Stage, Summary

if TYPE_CHECKING:
    from nlusift.models.network import Network


class Evaluate(Stage):
    name = "evaluate"
    version = 1

    def depends_on(self, plan: Plan) -> dict[str, Any]:
        tests = {name: plan.inputs.whole_hashes[name] for name in plan.inputs.data.tests}
        return {"model": plan.model, "tests": tests, "traffic": plan.config.dataset.pool_name == TRAFFIC}

    def compute(self, context: Context) -> Summary:
        model, data = cast("Network", context.model()), context.data
        counts, metrics = {}, {}
        for name, gold in data.tests.items():
            predicted = model.predict([row.text for row in gold])
            counts[name] = count_rows(gold, predicted)
            metrics[name] = _scores(model, gold, counts[name])
            write_beside_gold(gold, predicted, context.out, name)
        if context.config.dataset.pool_name == TRAFFIC:
            from nlusift.runs.traffic import traffic_counts

            for name, dialogues in traffic_counts(model, data.tests["test"], context.config.seed).items():
                counts[name], metrics[name] = dialogues, {"defect_rate": score("defect_rate", dialogues)}
        frames = [frame.with_columns(test_set=pl.lit(name)) for name, frame in counts.items()]
        table = pl.concat(frames, how="diagonal_relaxed")
        table.write_parquet(context.out / COUNTS_FILE, compression_level=15, statistics=False)
        valid_counts = count_rows(data.valid, model.predict([row.text for row in data.valid]))
        return Summary(metrics=metrics, valid_metrics=_scores(model, data.valid, valid_counts))


def _scores(model: "Network", gold: Sequence[Utterance], counts: pl.DataFrame) -> dict[str, float]:
    return {name: score(name, counts) for name in model.labels.metrics_on(gold)}
