import math

import numpy as np
import polars as pl
import pytest
from scipy import stats

from nlusift import api
from nlusift.cli.main import main
from nlusift.errors import UserError
from nlusift.feedback.abtest import compare_arms


def logs(path, failures):
    """100 one-turn dialogues an arm: 60 say `stop`, and the 40 of the domain `news` are all different."""
    rows = [
        (f"{arm}{n}", n, arm, *((f"story {arm}{n}", "[news]") if n < 40 else ("stop", "control")), n < failed)
        for arm, failed in failures.items()
        for n in range(100)
    ]
    names = ["dialogue_id", "time", "arm", "text", "domain", "unhandled"]
    pl.DataFrame(rows, schema=names, orient="row").write_csv(path)
    return path


def test_rates_and_intervals_equal_those_worked_on_paper(tmp_path):
    rates = api.abtest(logs=logs(tmp_path / "logs.csv", {"control": 20, "new": 10})).rates
    rows = {(row["domain"], row["traffic"]): row for row in rates.iter_rows(named=True)}
    overall = rows[None, "all"]
    assert (overall["defect_rate_control"], overall["defect_rate"], overall["relative_change"]) == (0.2, 0.1, -0.5)
    # With one turn a dialogue this is Katz's interval for a risk ratio, with n - 1 in the variance.
    error = math.sqrt((1 / 10 - 1 / 100 + 1 / 20 - 1 / 100) * 100 / 99)
    assert overall["high"] == pytest.approx(0.5 * math.exp(1.959964 * error) - 1, abs=1e-6)
    assert overall["p"] == pytest.approx(2 * stats.norm.sf(math.log(2) / error))
    assert (rows[None, "tail"]["turns"], rows[None, "tail"]["defect_rate"]) == (40, 0.25)
    assert (rows["control", "all"]["relative_change"], rows["control", "all"]["p"]) == (None, None)


def test_an_aa_test_is_significant_about_one_time_in_twenty():
    """Each domain is an A/A test of its own, in which a dialogue's turns tend to fail together."""
    rng, tests, dialogues = np.random.default_rng(0), 1000, 300
    ids = np.repeat(np.arange(tests * dialogues), rng.integers(1, 6, tests * dialogues))
    turns = pl.DataFrame({"dialogue_id": ids, "defect": rng.random(len(ids)) < rng.beta(0.2, 0.6, ids[-1] + 1)[ids]})
    turns = turns.with_columns(
        arm=(pl.col("dialogue_id") % 2).cast(pl.String),
        domain=(pl.col("dialogue_id") // dialogues).cast(pl.String),
        infrequent=False,
    )

    def significant(frame):
        return (compare_arms([frame], "0").drop_nulls("domain")["p"] < 0.05).mean()

    assert 0.035 < significant(turns) < 0.065
    assert significant(turns.drop("dialogue_id").with_row_index("dialogue_id")) > 0.15  # if dialogues were ignored


def test_the_table_is_printed_and_saved(tmp_path, capsys):
    path = logs(tmp_path / "logs.csv", {"v1": 20, "v2": 10})
    assert main(["abtest", f"logs={path}", "control=v1", f"out={tmp_path / 'rates.csv'}"]) == 0
    printed = capsys.readouterr().out
    assert "-50.0%" in printed and "[news]" in printed
    assert pl.read_csv(tmp_path / "rates.csv")["relative_change"][0] == -0.5


@pytest.mark.parametrize(("arms", "message"), [({"v1": 9}, "one arm"), ({"v1": 9, "v2": 9}, "control=NAME")])
def test_the_control_is_never_guessed(tmp_path, arms, message):
    with pytest.raises(UserError, match=message):
        api.abtest(logs=logs(tmp_path / "logs.csv", arms))


def test_a_dialogue_in_two_arms_is_refused(tmp_path):
    (tmp_path / "logs.csv").write_text("dialogue_id,time,arm,text,unhandled\n1,0,a,hi,0\n1,5,b,bye,0\n")
    with pytest.raises(UserError, match="more than one arm"):
        api.abtest(logs=tmp_path / "logs.csv")
