"""Simulated traffic for the tables: a pool mined from it, and the defects that a model causes in it."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl

from nlusift.data.corpus import with_slots_marked
from nlusift.data.utterance import Utterance
from nlusift.feedback.audit import audit
from nlusift.feedback.logs import read_logs, write_log
from nlusift.feedback.mining import mine
from nlusift.feedback.settings import LogSettings, MiningSettings, UserRates
from nlusift.feedback.simulator import simulate
from nlusift.feedback.turns import JudgedTurns
from nlusift.models.protocol import Model

MINING_FILE = "mining.json"


def mined_pool(model: Model, rows: Sequence[Utterance], seed: int, folder: Path) -> list[Utterance]:
    """Let the model answer traffic simulated on the rows, and mine the logs as `nlusift mine` does.

    Leaves the logs in `folder`, with each step's count and the pool's precision and recall in `MINING_FILE`.
    """
    traffic = simulate(model, rows, UserRates(), seed=seed, arm="live")
    write_log(traffic.logs, folder / "logs.parquet")
    mined = mine([folder / "logs.parquet"], MiningSettings())
    account = {"steps": mined.steps, **asdict(audit(mined, traffic.truth))}
    (folder / MINING_FILE).write_text(json.dumps(account, indent=1) + "\n", encoding="utf-8")
    return with_slots_marked(list(mined.utterances()))


def traffic_counts(model: Model, rows: Sequence[Utterance], seed: int) -> dict[str, pl.DataFrame]:
    """`turns`, `defects`, `domain` and `source` of each dialogue, for all `traffic` and for `traffic_tail`.

    A dialogue here has one request, the row `source`. That row's gold domain and how seldom it is asked for place the
    dialogue, so every model meets the same dialogues in the same order. Defects are as `nlusift abtest` reads them.
    """
    settings = LogSettings()
    traffic = simulate(model, rows, UserRates(follow_up=0), seed=seed, arm="test")
    with tempfile.TemporaryDirectory() as folder:
        write_log(traffic.logs, path := Path(folder, "logs.parquet"))
        turns = pl.concat(JudgedTurns(read_logs([path], settings, ()), settings))
    dialogues = (
        traffic.truth.filter(attempt=0)
        .join(turns.group_by("dialogue_id").agg(turns=pl.len(), defects=pl.col("defect").sum()), on="dialogue_id")
        .sort("time")
        .select(pl.col("turns", "defects", "source").cast(pl.Int32), pl.col("domain").fill_null(""))
    )
    return {"traffic": dialogues, "traffic_tail": dialogues.filter(pl.len().over("source") <= settings.max_count)}
