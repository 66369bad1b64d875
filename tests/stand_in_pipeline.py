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
    """Seed s gets s % 4 of four utterances wrong. Validation is best at a learning rate of 0.03."""

    def __init__(self):
        self.ran = []
        self.failing_seeds = set()
        self.data_hash = "first"
        self.corpus_hash = "corpus"

    def __call__(self, config, store, folder, reader, listener, logs):
        self.ran.append((config.cell.arm, config.seed))
        if config.seed in self.failing_seeds:
            raise UserError("train.csv, line 3: no intent.")
        listener({"fit/epoch": 1, "fit/loss": 0.5}, False)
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
        nearness = 1 / (1 + abs(getattr(config.model, "lr", 0) - 0.03))
        scores = {"metrics": {"test": {"intent_acc": 1 - wrong / 4}}, "valid_metrics": {"intent_acc": nearness}}
        return Outcome(
            {"base": self.data_hash, "corpus": self.corpus_hash}, Summary(**scores, **made_by(config.runtime))
        )
