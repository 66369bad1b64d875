from pathlib import Path

import pytest
from report.made_up_runs import first, write_run

from nlusift.data.formats import read_csv
from nlusift.errors import UserError
from nlusift.report.docs import refresh, refreshed
from nlusift.report.sweep import analyse

ROOT = Path(__file__).parents[2]
DOCUMENTS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_a_documents_tables_equal_the_published_records(path):
    assert path.read_text(encoding="utf-8") == refreshed(path), "Run: python -m nlusift.report.docs README.md docs/*.md"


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
    assert "| none | 87.50 | 1 |" in text and "99.99" not in text
    assert refreshed(path, tmp_path) == text


def test_an_unclosed_marker_loses_no_prose(tmp_path):
    write_run(tmp_path / "toy" / "results" / "cpu", "none", 0, first(875))
    path, text = tmp_path / "page.md", "<!-- table: toy/cpu -->\nProse.\n<!-- table: toy/cpu -->\n<!-- /table -->\n"
    path.write_text(text)
    with pytest.raises(UserError, match="close it"):
        refresh(path, tmp_path)
    assert path.read_text() == text
