import numpy as np
import polars as pl
import pytest
from report.made_up_runs import first, write_run, write_sweep

from nlusift import api
from nlusift.config.resources import EXPERIMENTS
from nlusift.papers.analysis import analyse
from nlusift.papers.paper import papers
from nlusift.runs.packed import read_pack
from nlusift.runs.record import COUNTS_FILE


def rows(table):
    return [table.header, *(line.cells for line in table.lines)]


def test_a_report_opens_with_the_papers_own_rows_and_columns(tmp_path):
    cell = {"dataset": "snips"}
    write_run(tmp_path, "none", 0, first(970), cell=cell)
    write_run(tmp_path, "sparse_emb_sized", 0, first(960), cell=cell, useful_vocab=0.24)
    write_run(tmp_path, "frequency", 0, first(950), cell=cell, useful_vocab=0.24)
    write_sweep(tmp_path, table="sparseemb-table3")
    document = analyse(tmp_path).document()
    assert rows(*document.opening) == [
        ["", "Snips intent", "Snips slots", "Snips vocabulary"],
        ["Full-Slot-Gated", "97.00 (97.03)", "97.00 (88.82)", ""],
        ["Full-Slot-Gated-SparseEmb", "96.00 (97.86)", "96.00 (83.45)", "24.00 (23.90)"],
    ]
    assert document.markdown().startswith("**Shen et al., Table 3")
    assert "Full-Slot-Gated-SparseEmb & 96.00 (97.86)" in document.latex().partition(r"\end{table*}")[0]


@pytest.mark.parametrize("table", sorted(papers().keys() - {"sparseemb-table2", "sparseemb-table3"}))
def test_each_published_table_fills_its_papers_layout(table):
    [opening] = analyse(EXPERIMENTS / table / "results" / "cpu").opening
    assert {line.cells[0].removesuffix(" (stand-in)") for line in opening.lines} >= {*papers()[table].rows} - {
        "AG News"
    }
    assert opening.header[1:] == list(papers()[table].columns)


def test_a_papers_domains_are_scored_from_their_own_dialogues(tmp_path):
    for arm, defects in {"none": [2, 2, 4, 1], "greedy": [2, 1, 5, 0]}.items():
        metrics = {"traffic": {"defect_rate": sum(defects) / 40}}
        place = write_run(tmp_path, arm, 0, first(1), metrics=metrics)
        counts = {"domain": ["iot", "audio", "qa", "music"], "turns": 10, "defects": defects, "source": range(4)}
        pl.DataFrame(counts | {"test_set": "traffic"}).write_parquet(place / COUNTS_FILE)
    write_sweep(tmp_path, table="selection-table4")
    assert rows(*analyse(tmp_path).opening)[1] == [
        "all, greedy",
        "-11.11 (*-1.23)",
        "-25.00 (-0.27)",
        "+25.00 (*-1.04)",
    ]


def test_errors_overlap_by_those_of_both_over_those_of_either(tmp_path, monkeypatch):
    monkeypatch.setattr("nlusift.papers.errors._test_rows", lambda dataset: [])
    cell = {"dataset": "snips", "model": "att_birnn-int"}
    for arm, by_seed in {"none": [[0, 1, 2], [0, 1, 5]], "sparse_emb_sized": [[0, 9], [0, 1, 9]]}.items():
        for seed, wrong in enumerate(by_seed):
            write_run(tmp_path, arm, seed, ~np.isin(range(700), wrong), cell=cell)
    write_sweep(tmp_path, table="sparseemb-table2")
    report = analyse(tmp_path)
    assert rows(*report.overlaps)[1] == ["snips", "3.0", "2.5", "17.20", "37.50 ± 17.68", "50.00", "2"]  # 1/4 and 2/4
    assert rows(*report.examples)[-1] == ["snips, row 10", "", "", "0 of 2", "2 of 2"]


@pytest.mark.real_data
def test_a_dry_run_in_an_empty_store_goes_by_the_published_times(workspace):
    plan = api.reproduce("sparseemb-table3", "dataset=atis", "sparsity=none", "runtime.device=cpu", "dry_run=true")
    published = read_pack(EXPERIMENTS / "sparseemb-table3" / "results" / "cpu")
    assert all(0.3 < job.seconds / published[job.job].record.timings["fit"] < 3 for job in plan.jobs)
    assert "by the published records" in str(plan)


def test_a_figure_from_fewer_seeds_says_so(tmp_path):
    for arm, seed in (("none", 0), ("none", 1), ("sparse_emb_sized", 1)):
        write_run(tmp_path, arm, seed, first(970), cell={"dataset": "snips"})
    write_sweep(tmp_path, table="sparseemb-table3")
    [opening] = analyse(tmp_path).opening
    assert [line.cells[1] for line in opening.lines] == ["97.00 (97.03)", "97.00 [1] (97.86)"]
    assert opening.title.endswith("[k]: k seeds, not 2")
