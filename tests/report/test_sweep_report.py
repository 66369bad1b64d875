import csv
import shutil
import subprocess
import sys

import polars as pl
import pytest
from markdown_it import MarkdownIt
from report.made_up_runs import counts_of, first, write_run, write_sweep
from rich.console import Console

from nlusift import api
from nlusift.cli.main import main
from nlusift.errors import UserError
from nlusift.papers.analysis import analyse, report_sweep
from nlusift.report.charts import charts
from nlusift.runs.record import Cell, PlannedJob

FILES = ("summary.csv", "report.md", "report.tex", "report.html")


def arms(folder, scores, **fields):
    for arm, by_seed in scores.items():
        for seed, right in enumerate(by_seed):
            write_run(folder, arm, seed, first(right), **fields)


def lines(folder, metric="intent_acc"):
    return [line for line in analyse(folder).summary.to_dicts() if line["metric"] == metric]


def printed(report, width=80):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(report)
    return capture.get()


def test_the_summary_has_means_and_paired_differences_as_fractions(tmp_path):
    arms(tmp_path, {"none": [900, 910, 920], "random": [905, 915, 925], "greedy": [930, 950, 940]})
    report_sweep(tmp_path)
    with (tmp_path / "summary.csv").open() as file:
        summary = list(csv.DictReader(file))
    assert ",".join(list(summary[0])[:11]) == "dataset,model,arm,pool,budget,test_set,metric,paper,mean,sd,seeds"
    greedy = {line["metric"]: line for line in summary if line["arm"] == "greedy"}
    shown = [greedy["intent_acc"][key] for key in ("mean", "sd", "seeds", "diff_vs_none", "diff_vs_random")]
    assert shown == ["0.94", "0.01", "3", "0.03", "0.025"]
    assert float(greedy["semer_relative"]["mean"]) == pytest.approx(0.06 / 0.09 - 1, abs=1e-6)
    assert float(greedy["semer_relative"]["diff_vs_random"]) == pytest.approx(0.06 / 0.085 - 1, abs=1e-6)


def test_holms_family_is_the_arms_of_a_table(tmp_path):
    arms(tmp_path, {"none": [900, 910, 920], "greedy": [930, 941, 950], "diversity": [901, 909, 921]})
    _, diversity, greedy = lines(tmp_path)
    assert greedy["p_holm_vs_none"] == pytest.approx(2 * greedy["p_vs_none"], abs=2e-6)
    assert diversity["p_holm_vs_none"] == diversity["p_vs_none"]


def test_the_same_records_give_the_same_bytes_and_new_records_a_new_page(tmp_path):
    arms(tmp_path / "a", {"none": [900, 910]})
    shutil.copytree(tmp_path / "a", tmp_path / "b [1]")
    for name in ("a", "b [1]"):
        report_sweep(tmp_path / name)
    assert all((tmp_path / "a" / name).read_bytes() == (tmp_path / "b [1]" / name).read_bytes() for name in FILES)
    write_run(tmp_path / "a", "none", 2, first(920))
    report_sweep(tmp_path / "a")
    assert "91.00 ± 1.00" in (tmp_path / "a" / "report.html").read_text()


def test_lost_jobs_and_notes_are_named_in_every_format(tmp_path, capsys):
    arms(tmp_path, {"none": [900, 910], "greedy": [930]}, notes=["Synthetic corpus."])
    write_run(tmp_path, "greedy", 1, first(0), status="failed", error="Out of memory\nTraceback")
    lost = PlannedJob(folder="lost", cell=Cell(dataset="toy", model="slot_gated", arm="margin"), seed=7)
    write_sweep(tmp_path, lost, notes=["Reduced scale."])
    assert main(["report", str(tmp_path)]) == 1
    for text in [capsys.readouterr().out, *((tmp_path / name).read_text() for name in FILES)]:
        said = ["greedy seed 1", "Out of memory", "margin seed 7", "Synthetic corpus.", "Reduced scale."]
        assert all(words in " ".join(text.split()) for words in [*said, "seed variation is not covered"])
    greedy = lines(tmp_path)[1]
    assert (greedy["mean"], greedy["seeds"], greedy["jobs_lost"], greedy["diff_vs_none"]) == (0.93, 1, 1, 0.03)


@pytest.mark.parametrize("name", ["result.json", "counts.parquet"])
def test_a_damaged_run_is_named_and_the_others_are_reported(tmp_path, name):
    arms(tmp_path, {"none": [900]})
    damaged = write_run(tmp_path, "none", 1, first(100)) / name
    damaged.write_bytes(damaged.read_bytes()[:40])
    report = analyse(tmp_path)
    assert report.failed and str(damaged) in report.runs.problems[0].message
    assert lines(tmp_path)[0]["mean"] == 0.9


def test_a_run_without_counts_is_said_to_be_unpaired(tmp_path):
    arms(tmp_path, {"none": [900]})
    (write_run(tmp_path, "greedy", 0, first(910)) / "counts.parquet").unlink()
    assert "lack counts.parquet (1)" in printed(analyse(tmp_path))


def test_other_settings_get_labelled_rows_and_their_own_baseline(tmp_path):
    arms(tmp_path, {"none": [900, 900], "greedy": [910, 910]}, config={"model": {"lr": 0.001}})
    arms(tmp_path, {"none": [500, 500], "greedy": [600, 600]}, config={"model": {"lr": 0.003}})
    assert [(line["variant"], line["mean"], line["diff_vs_none"]) for line in lines(tmp_path)] == [
        ("model.lr=0.001", 0.9, None),
        ("model.lr=0.001", 0.91, 0.01),
        ("model.lr=0.003", 0.5, None),
        ("model.lr=0.003", 0.6, 0.1),
    ]
    assert "differ in model.lr are not averaged" in printed(analyse(tmp_path))


def test_runs_on_an_edited_corpus_are_not_averaged_with_the_earlier_ones(tmp_path):
    write_run(tmp_path, "none", 0, first(900), data_hashes={"corpus": "aaaa"})
    write_run(tmp_path, "none", 1, first(500), data_hashes={"corpus": "bbbb"})
    assert [(line["variant"], line["mean"]) for line in lines(tmp_path)] == [("data=aaaa", 0.9), ("data=bbbb", 0.5)]


def test_a_defect_rate_is_given_relative_to_the_baseline_from_each_seeds_own_dialogues(tmp_path):
    for arm, defective in {"none": 20, "greedy": 15}.items():
        for seed in range(2):
            place = write_run(tmp_path, arm, seed, [True], metrics={"traffic": {"defect_rate": defective / 200}})
            dialogues = {"turns": 2, "defects": first(defective, 100) * 1, "source": range(seed, 100 + seed)}
            traffic = pl.DataFrame(dialogues | {"domain": "", "test_set": "traffic"})
            pl.concat(
                [counts_of([True]).with_columns(test_set=pl.lit("test")), traffic], how="diagonal_relaxed"
            ).write_parquet(place / "counts.parquet")
    write_sweep(tmp_path, table="selection-table4")
    (line,) = lines(tmp_path, "defect_rate_relative")
    assert (line["paper"], line["mean"], line["diff_vs_none"]) == (-0.0123, -0.25, -0.25)
    assert line["low_vs_none"] < -0.25 < line["high_vs_none"] < 0


def test_an_arm_is_not_set_against_a_baseline_with_another_model(tmp_path):
    arms(tmp_path, {"none": [900]}, config={"model": {"epochs": 1}})
    arms(tmp_path, {"greedy": [990]}, config={"model": {"epochs": 9}})
    assert [line["diff_vs_none"] for line in lines(tmp_path)] == [None, None]


def test_how_a_job_ran_does_not_split_a_row_and_a_seed_counts_once(tmp_path):
    write_run(tmp_path, "none", 0, first(900), config={"runtime": {"threads": 1}})
    write_run(tmp_path, "none", 1, first(920), config={"runtime": {"threads": 2}, "tracking": {"mode": "off"}})
    write_run(tmp_path, "none", 1, first(920))
    assert [(line["mean"], line["seeds"]) for line in lines(tmp_path)] == [(0.91, 2)]


def test_runs_trained_at_another_precision_are_not_averaged(tmp_path):
    for seed, precision in enumerate(["bf16", "fp32"]):
        write_run(tmp_path, "none", seed, first(900), config={"runtime": {"precision": precision}})
    assert [line["variant"] for line in lines(tmp_path)] == ["runtime.precision=bf16", "runtime.precision=fp32"]


def test_frequency_is_a_control_only_at_its_own_vocabulary_size(tmp_path):
    arms(tmp_path, {"frequency": [900], "sparse_emb": [910]}, useful_vocab=0.5)
    arms(tmp_path, {"sparse_emb_paper": [800]}, useful_vocab=0.1)
    assert [line["diff_vs_frequency"] for line in lines(tmp_path)] == [None, 0.01, None]


def test_picks_are_set_against_random_picks_of_the_same_budget(tmp_path):
    arms(tmp_path, {"none": [900]})
    arms(tmp_path, {"random": [901], "greedy": [903]}, cell={"budget": 10})
    arms(tmp_path, {"random": [910], "greedy": [940]}, cell={"budget": 100})
    assert [line["diff_vs_random"] for line in lines(tmp_path) if line["arm"] == "greedy"] == [0.002, 0.03]
    gain = next(chart for chart in charts(analyse(tmp_path).estimates) if chart.section == "Gain against budget")
    assert [point[:2] for point in gain.series[1].points] == [(10, 0.3), (100, 4.0)]


def test_pruning_shows_its_vocabulary_its_search_and_its_control_within_80_columns(tmp_path):
    search = {
        "lambda": 0.004,
        "tau": 0.0002,
        "pseudo_words": 722,
        "pseudo_words_left": 13,
        "fits": 6,
        "rule_met": False,
    }
    cell = {"dataset": "atis"}
    arms(tmp_path, {"none": [950, 951]}, cell=cell)
    arms(tmp_path, {"frequency": [900, 905]}, cell=cell, useful_vocab=0.3)
    arms(tmp_path, {"sparse_emb_paper": [930, 935]}, cell=cell, useful_vocab=0.3, details={"sparsity": search})
    arms(tmp_path, {"unpenalised": [950]}, cell=cell, details={"sparsity": search | {"lambda": 0}})
    report = report_sweep(tmp_path)
    assert "0 of 1" not in printed(report)
    assert lines(tmp_path)[2]["diff_vs_frequency"] == 0.03
    assert [(line["paper"], line["mean"]) for line in lines(tmp_path, "useful_vocab")] == [(None, 0.3), (0.715, 0.3)]
    shown = [" ".join(line.split()) for line in printed(report).splitlines()]
    assert "sparse_emb_paper 0.004 0.0002 13 722 6 0 of 2" in shown
    assert any(line.startswith("sparse_emb_paper 94.29 93.25 ± 0.35 2 -1.80 (±") for line in shown)
    assert "Accuracy against vocabulary" in (tmp_path / "report.html").read_text()


def test_a_users_names_stay_text(tmp_path):
    name = r"=1+1<script>[red]|$x^$&\evil_*a*"
    arms(tmp_path, {"none": [900, 910]}, cell={"dataset": name}, notes=[name])
    assert name in printed(report_sweep(tmp_path))
    assert "1<script>" not in (tmp_path / "report.html").read_text()
    assert "\n=" not in (tmp_path / "summary.csv").read_text()
    assert r"\$x\textasciicircum{}\$\&\textbackslash{}evil\_" in (tmp_path / "report.tex").read_text()
    rendered = MarkdownIt().enable("table").render((tmp_path / "report.md").read_text())
    assert r"<li>=1+1&lt;script&gt;[red]|$x^$&amp;\evil_*a*</li>" in rendered


def test_a_home_folder_is_understood_where_the_shell_leaves_it(workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace))
    arms(workspace / "runs", {"none": [900]})
    assert main(["report", "runs", "out=~/tables"]) == 0
    assert (workspace / "tables/summary.csv").exists()


def test_out_leaves_the_records_folder_as_it_was(tmp_path):
    arms(tmp_path / "runs", {"none": [900]})
    before = set((tmp_path / "runs").rglob("*"))
    api.report(tmp_path / "runs", out=tmp_path / "out")
    assert set((tmp_path / "runs").rglob("*")) == before
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(FILES)


@pytest.mark.parametrize("name", FILES)
def test_a_report_replaces_an_earlier_report_and_never_a_users_file(tmp_path, name):
    arms(tmp_path / "runs", {"none": [900]})
    for _ in range(2):
        api.report(tmp_path / "runs", out=tmp_path)
    (tmp_path / name).write_text("My thesis.")
    with pytest.raises(UserError, match="is not an nlusift report"):
        api.report(tmp_path / "runs", out=tmp_path)
    assert (tmp_path / name).read_text() == "My thesis."


@pytest.mark.parametrize("by_name", [False, True])
def test_reporting_committed_results_adds_nothing_to_them(workspace, monkeypatch, by_name):
    monkeypatch.setattr("nlusift.api._report.EXPERIMENTS", workspace / "experiments")
    arms(results := workspace / "experiments/toy/results/cpu", {"none": [900]})
    before = set(results.rglob("*"))
    api.report("toy" if by_name else results)
    assert set(results.rglob("*")) == before
    assert {path.name for path in (workspace / "outputs/reports/toy/cpu").iterdir()} == set(FILES)


def test_a_tables_other_scales_are_reported_by_name(workspace, monkeypatch):
    monkeypatch.setattr("nlusift.api._report.EXPERIMENTS", workspace / "experiments")
    arms(workspace / "experiments/toy/results/cpu", {"none": [900]})
    arms(workspace / "experiments/toy/results/paper", {"none": [950]})
    assert [run.record.metrics["test"]["intent_acc"] for run in api.report("toy", scale="paper").runs.finished] == [
        0.95
    ]
    with pytest.raises(UserError, match="did you mean paper"):
        api.report("toy", scale="papers")
    with pytest.raises(UserError, match="outputs is not one"):
        api.report("outputs", scale="paper")


@pytest.mark.parametrize(("name", "message"), [("absent", "is not a folder"), (".", "holds no result.json")])
def test_a_folder_without_runs_is_refused(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        api.report(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_single_run_gets_its_own_page_too_and_torch_is_never_imported(tmp_path):
    run = write_run(tmp_path, "none", 0, first(900))
    script = "import sys; from nlusift import api; api.report(sys.argv[1]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, run], check=True)
    assert (run / "index.html").exists() and "90.00" in (run / "report.html").read_text()


def test_a_record_from_before_a_setting_or_with_an_unused_one_is_averaged_with_later_ones(tmp_path):
    write_run(tmp_path, "none", 0, first(900), config={"attribution": {"steps": 32}, "split": {"name": "all"}})
    write_run(
        tmp_path, "none", 1, first(800), config={"attribution": {"steps": 16}, "split": {"name": "all", "noise": 0.0}}
    )
    assert [(line["mean"], line["seeds"]) for line in lines(tmp_path)] == [(0.85, 2)]
