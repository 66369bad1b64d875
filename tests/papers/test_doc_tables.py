import re
from pathlib import Path

import pytest
from report.made_up_runs import first, write_run, write_sweep

from nlusift.data.formats import read_csv
from nlusift.errors import UserError
from nlusift.papers.analysis import analyse
from nlusift.papers.docs import refresh, refreshed, stale_plots
from nlusift.papers.quotes import QUOTE

ROOT = Path(__file__).parents[2]
DOCUMENTS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_a_documents_tables_equal_the_published_records(path):
    assert path.read_text(encoding="utf-8") == refreshed(path), "Run: python -m nlusift.papers.docs README.md docs/*.md"
    assert [file for file, _ in stale_plots(path)] == []


@pytest.mark.parametrize("name", ["README.md", "docs/results.md"])
def test_every_figure_in_prose_is_tied_to_a_cell(name):
    generated = re.compile(r"^<!-- (table|benchmark).*?^<!-- /\1 -->|```.*?```|`[^`\n]*`", re.DOTALL | re.MULTILINE)
    prose = QUOTE.sub("", generated.sub("", (ROOT / name).read_text("utf-8")))
    prose = re.sub(r"Python \d\.\d+( to \d\.\d+)?", "", prose)
    assert re.findall(r"(?<![\w.=])\d+\.\d\d(?!\.?\d)", prose) == [], "See docs/reports.md, Tables in the docs."


@pytest.fixture
def quoting(tmp_path):
    """What becomes of a line of prose where `random` is 2 points up on ATIS and 3 down on Snips."""
    results = tmp_path / "toy" / "results" / "cpu"
    for dataset, scores in {"atis": (900, 920), "snips": (950, 920)}.items():
        for arm, right in zip(("none", "random"), scores, strict=True):
            write_run(results, arm, 0, first(right), cell={"dataset": dataset})

    def refresh_line(line):
        (tmp_path / "page.md").write_text(line)
        return refreshed(tmp_path / "page.md", tmp_path).partition("<!--")[0]

    return refresh_line


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("92.00<!-- cell toy/cpu scores; atis, slot_gated; none; intent_acc -->", "90.00"),
        ("90.00<!-- cell toy/cpu scores; snips, slot_gated; random; intent_acc -->", "92.00"),
        ("90.00<!-- paper toy/cpu scores; atis, slot_gated; none; slot_f1 -->", "94.81"),
        ("gains 3.00<!-- cell toy/cpu differences; snips, slot_gated; intent_acc vs none -->", "gains -3.00"),
        ("loses 2.00<!-- loss toy/cpu differences; snips, slot_gated; intent_acc vs none -->", "loses 3.00"),
        ("by -2.00<!-- cell toy/cpu differences; atis, slot_gated; intent_acc vs none -->", "by +2.00"),
    ],
)
def test_a_figure_from_another_cell_or_of_the_other_sign_is_caught(quoting, line, expected):
    assert quoting(line) == expected


@pytest.mark.parametrize(("labels", "found"), [("none; intent_acc", 2), ("margin", 0)])
def test_a_quote_must_fit_one_cell(quoting, labels, found):
    with pytest.raises(UserError, match=f"fits {found} cells"):
        quoting(f"90.00<!-- cell toy/cpu scores; {labels} -->")


def test_each_published_summary_equals_its_records():
    for path in ROOT.glob("experiments/*/results/*/summary.csv"):
        expected = analyse(path.parent).summary
        assert read_csv(path).cast(expected.schema).fill_null("").rows() == expected.fill_null("").rows(), path


def test_refreshing_replaces_the_table_and_nothing_else(tmp_path):
    write_run(tmp_path / "toy" / "results" / "cpu", "none", 0, first(875))
    path = tmp_path / "page.md"
    path.write_text("Before.\n\n<!-- table: toy/cpu -->\n| none | 99.99 |\n<!-- /table -->\n\nAfter.\n")
    assert refreshed(path, tmp_path) != path.read_text()
    refresh(path, tmp_path)
    text = path.read_text()
    assert text.startswith("Before.\n\n<!-- table: toy/cpu -->\n") and text.endswith("<!-- /table -->\n\nAfter.\n")
    assert "| toy, slot_gated | none | 87.50 | 87.50 | 12.50 | 1 |" in text and "99.99" not in text
    assert refreshed(path, tmp_path) == text


def test_an_unclosed_marker_loses_no_prose(tmp_path):
    write_run(tmp_path / "toy" / "results" / "cpu", "none", 0, first(875))
    path, text = tmp_path / "page.md", "<!-- table: toy/cpu -->\nProse.\n<!-- table: toy/cpu -->\n<!-- /table -->\n"
    path.write_text(text)
    with pytest.raises(UserError, match="close it"):
        refresh(path, tmp_path)
    assert path.read_text() == text


def test_a_documents_table_has_a_row_for_each_arm_with_the_papers_figures_beside_ours(tmp_path):
    results, cell = tmp_path / "table" / "results" / "cpu", {"dataset": "snips"}
    for seed in range(2):
        write_run(results, "none", seed, first(970 + 2 * seed), cell=cell)
        write_run(results, "sparse_emb_sized", seed, first(960 + 2 * seed), cell=cell, useful_vocab=0.2)
    write_sweep(results, table="sparseemb-table3", notes=["Reduced scale."])
    path = tmp_path / "page.md"
    path.write_text("<!-- table: table/cpu scores differences verdicts -->\n<!-- /table -->\n")
    text = refreshed(path, tmp_path)
    assert "|  | arm | intent_acc | slot_f1 | useful_vocab | seeds |" in text
    assert "| snips, slot_gated | none | 97.10 ± 0.14 (97.03) | 97.10 ± 0.14 (88.82) |  | 2 |" in text
    assert "|  | sparse_emb_sized | 96.10 ± 0.14 (97.86) | 96.10 ± 0.14 (83.45) | 20.00 ± 0.00 (23.90) | 2 |" in text
    assert "|  | arm | intent_acc vs none | slot_f1 vs none | seeds |" in text and "-1.00 (±" in text
    assert "| SparseEmb raises intent accuracy | snips, slot_gated | +0.83 | -1.00 (±" in text
    assert "- Reduced scale." in text


def test_cost_counts_a_shared_stage_once_and_mining_a_shared_pool_once(tmp_path):
    results, machine = tmp_path / "toy" / "results" / "cpu", {"cpu": "Z80", "instructions": "sse", "threads": 1}
    for arm, seed, rows, right in (("greedy", 0, 100, 0.5), ("random", 0, 100, 0.5), ("greedy", 1, 300, 0.7)):
        pool = {"mined": rows, "rephrase_precision": 1, "intent_precision": right, "precision": 0.25, "recall": None}
        timings = {"fit": 600 + seed, "retrain": 120 + len(arm) + (arm == "random"), "total": 9000}
        write_run(results, arm, seed, first(900), details={"mining": pool}, timings=timings, hardware=machine)
    (path := tmp_path / "page.md").write_text("<!-- table: toy/cpu mining cost -->\n<!-- /table -->\n")
    text = refreshed(path, tmp_path)
    assert "| toy, slot_gated | 200 | 100.0 | 60.0 | 25.0 |  | 2 |" in text
    assert "Cost: 26 minutes, summed over 3 runs (Z80 with sse; threads: 1)." in text  # 2 fits and 3 retrainings


def test_a_documents_plot_is_stale_once_a_record_changes(tmp_path):
    results = tmp_path / "toy" / "results" / "cpu"
    write_run(results, "none", 0, first(800))
    for budget in (10, 20):
        write_run(results, "greedy", 0, first(800 + budget), cell={"budget": budget})
    (path := tmp_path / "page.md").write_text("![Gain](plots/toy-cpu.svg)\n")
    refresh(path, tmp_path)
    assert "greedy" in (tmp_path / "plots/toy-cpu.svg").read_text() and not list(stale_plots(path, tmp_path))
    write_run(results, "greedy", 0, first(900), cell={"budget": 40})
    assert [file.name for file, _ in stale_plots(path, tmp_path)] == ["toy-cpu.svg"]
