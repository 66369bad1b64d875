import json
import random
from dataclasses import replace

import polars as pl
import pytest

from nlusift import api
from nlusift.data.corpora.demo import DemoSettings
from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.feedback.rephrases import Rephraser
from nlusift.feedback.settings import UserRates
from nlusift.feedback.simulator import simulate
from nlusift.runs.traffic import MINING_FILE, mined_pool, traffic_counts

ROWS = [replace(row, slots=()) for row in DemoSettings().load().tests["test"]]


class Lookup:
    """Knows the rows by heart, but for a share of them that it gets wrong."""

    target, classes = "intent", ()

    def __init__(self, error_rate):
        self.known = {row.text: row for row in ROWS if random.Random(f"model {row.text}").random() >= error_rate}

    def class_probabilities(self, texts):
        raise AssertionError("the simulator needs only predictions")

    embed = class_probabilities

    def predict(self, texts):
        rows = (self.known.get(text, Utterance(text, "wrong", "wrong")) for text in texts)
        return [replace(row, extra={"confidence": 0.9}) for row in rows]


def test_a_rephrase_puts_the_slot_values_into_a_like_utterances_words():
    rows = [
        Utterance("play jazz", "play", slots=(Slot("genre", 5, 9),)),
        Utterance("put some hip hop on", "play", slots=(Slot("genre", 9, 16),)),
        Utterance("stop jazz", "stop", slots=(Slot("genre", 5, 9),)),
    ]
    rephraser = Rephraser(rows)
    said = rephraser.rephrase(rows[0], random.Random(0))
    assert said == Utterance("put some jazz on", "play", slots=(Slot("genre", 9, 13),))
    alone = rephraser.rephrase(rows[2], random.Random(0))
    assert alone.text.endswith(" stop jazz") and alone.value(alone.slots[0]) == "jazz"


def test_users_react_at_the_rates_that_were_set():
    rates = UserRates(overlook=0.3, interrupt=0.5, rephrase=0.6, false_alarm=0.1)
    logs, truth = simulate(Lookup(0.5), ROWS, rates, seed=0, arm="a", dialogues=3000)
    turns = truth.with_columns(logs["interrupted"])
    assert turns.filter(~pl.col("served"))["noticed"].mean() == pytest.approx(0.7, abs=0.03)
    assert turns.filter("noticed")["interrupted"].mean() == pytest.approx(0.5, abs=0.03)
    assert turns.filter("served")["interrupted"].mean() == pytest.approx(0.1, abs=0.03)
    assert len(turns.filter(attempt=1)) / len(turns.filter("noticed", attempt=0)) == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_with_users_who_miss_nothing_every_mined_label_is_true(tmp_path, suffix):
    write_utterances(ROWS, tmp_path / "rows.jsonl")
    logs, truth = tmp_path / f"logs{suffix}", tmp_path / "truth.jsonl"
    rates = {"overlook": 0, "interrupt": 1}
    result = api.simulate(checkpoint=Lookup(0.3), input=tmp_path / "rows.jsonl", out=logs, truth=truth, rates=rates)
    api.mine(logs=logs, out=tmp_path / "pool.jsonl")
    pool = {(row.text, row.intent) for row in read_utterances(tmp_path / "pool.jsonl")}
    assert len(pool) == result.mining.mined > 10
    assert pool <= {(row.text, row.intent) for row in ROWS}
    assert result.mining.precision == 1

    known = pl.read_ndjson(truth, infer_schema_length=None)
    served = set(known.filter(pl.col("attempt") > 0, "served")["text"])
    assert result.mining.recall == len(served & {text for text, _ in pool}) / len(served)


def test_the_logs_hold_the_schema_and_no_truth():
    logs, _ = simulate(Lookup(1), ROWS, UserRates(), seed=0, arm="a", dialogues=20)
    hypothesis, signals = ["domain", "intent", "slots"], ["interrupted", "unhandled"]
    assert logs.columns == ["dialogue_id", "time", "arm", "text", "asr_confidence", *hypothesis, *signals]
    assert set(logs["intent"]) == {"wrong"}


def test_a_mined_pool_is_seeded_and_its_precision_is_recorded(tmp_path):
    pool, again, other = (mined_pool(Lookup(0.3), ROWS, seed, tmp_path / str(n)) for n, seed in enumerate((0, 0, 1)))
    assert pool == again != other
    right = sum(row.intent != "wrong" for row in pool) / len(pool)
    assert json.loads((tmp_path / "0" / MINING_FILE).read_text())["precision"] == right < 1


def test_every_model_meets_the_same_dialogues_and_the_worse_one_causes_more_defects():
    good, bad = (traffic_counts(Lookup(rate), ROWS, seed=0) for rate in (0.1, 0.5))
    assert 0 < len(good["traffic_tail"]) < len(good["traffic"]) == 3 * len(ROWS)
    for name, dialogues in good.items():
        assert dialogues.select("source", "domain").equals(bad[name].select("source", "domain"))
        assert dialogues["domain"].to_list() == [ROWS[source].domain for source in dialogues["source"]]
        assert dialogues["defects"].sum() < bad[name]["defects"].sum()
