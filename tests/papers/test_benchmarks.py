import importlib
from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _from_the_checkout(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def test_every_benchmark_imports_and_has_a_block_on_the_page():
    page = (ROOT / "docs" / "performance.md").read_text("utf-8")
    for name in importlib.import_module("benchmarks.__main__").NAMES:
        assert callable(importlib.import_module(f"benchmarks.{name}").measure)
        assert f"<!-- benchmark: {name} -->" in page
    assert importlib.import_module("benchmarks.inputs").configured("dataset=demo seed=3")[0].seed == 3


@pytest.mark.parametrize(("diverse", "expected"), [(True, [0, 3, 2, 1]), (False, [0, 1, 3, 2])])
def test_the_greedy_peer_follows_algorithm_1(diverse, expected):
    pool = pl.DataFrame({"text": ["a a b", "a", "c", "a", "d"], "intent": ["x", "x", "x", "y", "x"]})
    scores = pl.DataFrame({"word": ["a", "b", "c", "a"], "label": ["x", "x", "x", "y"], "score": [4.0, 1.0, 2.5, 3.0]})
    pick = importlib.import_module("benchmarks.peers.incremental_greedy").pick
    assert pick(pool, scores, 5, diverse=diverse) == expected  # gains of 5, 4, 2.5 and 3; the first pick halves the 4
