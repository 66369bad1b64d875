"""A run on the synthetic demo corpus, kept as format version 1 wrote it, with its first 20 predictions:

nlusift run model=slot_gated model.embedding_size=8 model.hidden_size=8 model.epochs=4 model.lr=0.03 tracking=none
"""

import json
from pathlib import Path

import pytest

from nlusift.papers.analysis import report_sweep

RUN = Path(__file__).parent / "format_v1"


def test_a_version_1_record_is_still_reported(tmp_path):
    recorded = json.loads((RUN / "result.json").read_text())
    assert recorded["format_version"] == 1
    summary = report_sweep(RUN, tmp_path).summary.filter(metric="intent_acc")
    assert summary["mean"].to_list() == [pytest.approx(recorded["metrics"]["test"]["intent_acc"])]


def test_a_version_1_model_still_predicts_what_it_did():
    from nlusift.models.checkpoint import load

    then = [json.loads(line)["predicted"] for line in (RUN / "predictions.jsonl").read_text().splitlines()]
    now = load(RUN).predict([row["text"] for row in then])
    assert [row.intent for row in now] == [row["intent"] for row in then]
    assert [row.extra["confidence"] for row in now] == pytest.approx([row["confidence"] for row in then], abs=1e-4)
