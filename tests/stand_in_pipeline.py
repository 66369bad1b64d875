"""A stand-in for the pipeline that trains nothing, for tests of what surrounds it."""

import json

import polars as pl

from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.metrics.counts import count_rows
from nlusift.runs.pipeline import Outcome
from nlusift.runs.provenance import made_by
from nlusift.runs.stages.base import Summary

TEXTS = ("play jazz", "wake me at six", "call home", "is it raining")


class StandIn:
    """Seed s gets s % 4 of four utterances wrong."""

    def __init__(self):
        self.ran = []
        self.failing_seeds = set()
        self.data_hash = "first"

    def __call__(self, config, store, folder, reader, on_epoch):
        self.ran.append((config.cell.arm, config.seed))
        if config.seed in self.failing_seeds:
            raise UserError("train.csv, line 3: no intent.")
        on_epoch("fit", {"epoch": 1, "loss": 0.5})
        wrong = config.seed % 4
        gold = [Utterance(text=text, intent="right") for text in TEXTS]
        predicted = [Utterance(text=text, intent="wrong" if i < wrong else "right") for i, text in enumerate(TEXTS)]
        count_rows(gold, predicted).with_columns(test_set=pl.lit("test")).write_parquet(folder / "counts.parquet")
        rows = [
            {"text": row.text, "intent": "right", "predicted": {"text": row.text, "intent": row.intent}}
            for row in predicted
        ]
        (folder / "predictions").mkdir()
        (folder / "predictions/test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        if config.selects:
            (folder / "picks.jsonl").write_text('{"text": "play soul", "intent": "right"}\n')
        return Outcome(
            {"base": self.data_hash},
            Summary(metrics={"test": {"intent_acc": 1 - wrong / 4}}, **made_by(config.runtime)),
        )
