from dataclasses import replace
from pathlib import Path

import pytest
import tiny

from nlusift import api
from nlusift.data.formats import write_utterances
from nlusift.errors import UserError
from nlusift.models import checkpoint

ROWS = tiny.rows(8)
MODEL = {"checkpoint": "run", "runtime": tiny.QUIET}


@pytest.fixture(autouse=True)
def run(workspace):
    """An untrained model with a domain head."""
    settings = tiny.settings("ic_ner", workspace / "encoder")
    checkpoint.save(settings.build(tiny.rows(40)), settings, Path("run/model"))
    write_utterances(ROWS, Path("rows.jsonl"))


@pytest.mark.parametrize(("domain", "message"), [(None, "columns.domain=NAME"), ("0", "'0'.*none of the model's")])
def test_labels_that_the_model_lacks_do_not_pass_for_a_model_without_errors(domain, message):
    write_utterances([replace(row, domain=domain) for row in ROWS], Path("valid.jsonl"))
    with pytest.raises(UserError, match=message):
        api.explain(**MODEL, input="valid.jsonl", out="why")
    with pytest.raises(UserError, match=message):
        api.select(selection="diversity", **MODEL, valid="valid.jsonl", pool="rows.jsonl", n=1, out="picks.jsonl")
    assert not Path("why").exists() and not Path("picks.jsonl").exists()


def test_explain_counts_only_the_rows_that_it_can_judge_and_may_be_repeated():
    write_utterances([*ROWS[:2], replace(ROWS[0], domain="new")], Path("valid.jsonl"))
    for _ in range(2):
        assert " of 2 rows" in str(api.explain(**MODEL, input="valid.jsonl", out="why"))


@pytest.mark.parametrize("name", ["index.html", "word_scores.csv"])
def test_explain_replaces_no_file_of_the_users(name):
    Path(name).write_text("mine")
    with pytest.raises(UserError, match=f"{name} was not written by"):
        api.explain(**MODEL, input="rows.jsonl", out=".")
    assert Path(name).read_text() == "mine"


def test_no_output_replaces_a_file_of_the_model():
    with pytest.raises(UserError, match="belongs to"):
        api.predict(**MODEL, input="rows.jsonl", out="run/model/config.json")
    with pytest.raises(UserError, match="belongs to"):
        api.select(**MODEL, pool="rows.jsonl", selection="margin", n=1, out="run/model/config.json")


def test_a_pick_with_only_a_domain_keeps_it_and_its_guess_is_no_label():
    write_utterances([replace(ROWS[0], intent=None)], Path("pool.jsonl"))
    (pick,) = api.select(**MODEL, pool="pool.jsonl", selection="margin", n=1, out="picks.csv").picks
    assert (pick.domain, pick.intent) == (ROWS[0].domain, None)
    assert pick.extra["pick_predicted"] in tiny.KEYWORDS
    with pytest.raises(UserError, match="have no intent yet"):
        api.select(**MODEL, pool="pool.jsonl", selection="margin", n=1, out="picks.yml")
