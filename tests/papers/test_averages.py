import numpy as np
import pytest
from report.made_up_runs import first, write_run, write_sweep

from nlusift.papers.analysis import analyse
from nlusift.report.statistics import Sample, mean_sample


def sample(rows):
    return Sample(0.5, np.arange(2), np.array([0.3, -0.4]), rows)


def test_scores_on_one_test_set_keep_its_error_and_those_on_two_halve_its_variance():
    assert np.sum(mean_sample([sample("a"), sample("a")]).influence ** 2) == pytest.approx(0.25)
    assert np.sum(mean_sample([sample("a"), sample("b")]).influence ** 2) == pytest.approx(0.125)


def test_a_table_averages_its_corpora_on_the_seeds_and_corpora_that_all_arms_have(tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/averages.yaml").write_text(
        "- {title: All, where: {dataset: [a, b, unfinished]}, metrics: [intent_acc, intent_errors], against: [none]}"
    )
    monkeypatch.setattr("nlusift.papers.averages.EXPERIMENTS", tmp_path)
    for dataset, seeds, scores in [("a", 3, (900, 920)), ("b", 2, (700, 780)), ("c", 2, (100, 900))]:
        for arm, right in zip(("none", "guarded"), scores, strict=True):
            for seed in range(seeds):
                write_run(tmp_path, arm, seed, first(right), cell={"dataset": dataset}, data_hashes={"test": dataset})
    write_run(tmp_path, "none", 0, first(10), cell={"dataset": "unfinished"})
    write_sweep(tmp_path, table="toy")
    [table] = analyse(tmp_path).brief(["averages"]).tables
    assert [(*line.cells[:4], line.cells[4].partition(" ")[0]) for line in table.lines if not line.heading] == [
        ("none", "80.00", "2", "2", ""),
        ("guarded", "85.00", "2", "2", "*+5.00"),
        ("none", "20.00", "2", "2", ""),
        ("guarded", "15.00", "2", "2", "*-25.00"),
    ]
