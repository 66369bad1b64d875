import pytest
from report.made_up_runs import first, write_run, write_sweep

from nlusift.papers.analysis import analyse
from nlusift.papers.paper import papers
from nlusift.runs.record import Cell, Record

SNIPS = {"dataset": "snips", "model": "distilbert"}
BASE = {"split": {"name": "base", "size": None}}


def runs(folder, arm, scores, of=1000, **fields):
    for seed, right in enumerate(scores):
        write_run(folder, arm, seed, first(right, of), **fields)


def outcomes(folder, words):
    return [(found.outcome, found.reason) for found in analyse(folder).verdicts if words in found.claim.text]


def figures(folder, metric="intent_acc"):
    return analyse(folder).summary.filter(metric=metric)["paper"].to_list()


@pytest.mark.parametrize(
    ("diversity", "expected"),
    [
        ([970, 971, 969, 970, 970], ("reproduced", "")),
        ([930, 931, 929, 930, 930], ("contradicted", "opposite sign")),
        ([950, 950, 950, 950, 950], ("contradicted", "size ruled out")),
        ([940, 960, 955, 945, 956], ("not resolvable", "")),
        ([999], ("not resolvable", "one seed")),
    ],
)
def test_a_claimed_gain_is_judged_by_its_interval(tmp_path, diversity, expected):
    runs(tmp_path, "none", [950] * 5, cell=SNIPS, config=BASE)
    runs(tmp_path, "diversity", diversity, cell=SNIPS | {"budget": 82}, config=BASE)
    assert outcomes(tmp_path, "Diversity picks improve on the base") == [expected]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([971, 972, 971], "reproduced"), ([950, 951, 950], "contradicted"), ([960, 970, 980], "not resolvable")],
)
def test_a_published_level_is_judged_against_its_tolerance(tmp_path, scores, expected):
    runs(tmp_path, "none", scores, cell=SNIPS, config=BASE)  # the limit is 0.974 - 0.005
    assert outcomes(tmp_path, "reach the paper's") == [(expected, "")]


@pytest.mark.parametrize(("pruned", "expected"), [(900, "reproduced"), (850, "not resolvable"), (700, "contradicted")])
def test_a_bounded_loss_is_judged_against_its_bound(tmp_path, pruned, expected):
    runs(tmp_path, "none", [950] * 3, cell={"dataset": "atis"})
    runs(tmp_path, "sparse_emb_sized", [pruned] * 3, cell={"dataset": "atis"})
    runs(tmp_path, "sparse_emb", [950] * 3, cell={"dataset": "atis"})
    assert outcomes(tmp_path, "less than 10 points") == [(expected, "")]


def test_a_rise_in_an_error_rate_is_the_worse_direction(tmp_path):
    for arm, right in {"none": 900, "all": 850, "greedy": 850}.items():
        runs(tmp_path, arm, [right] * 3)
    write_sweep(tmp_path, table="selection-table3")
    assert outcomes(tmp_path, "raises SemER") == [("seen on a stand-in", "")]
    assert outcomes(tmp_path, "lower SemER") == [("not judged", "not significant in the paper")]
    assert outcomes(tmp_path, "better than diversity") == [("not resolvable", "not run")]
    assert figures(tmp_path, "semer_relative") == [-0.0027, 0.0174]


@pytest.mark.parametrize(
    ("cell", "config", "expected"),
    [
        (SNIPS | {"budget": 82}, BASE, 0.976),
        (SNIPS | {"budget": 500}, BASE, None),
        (SNIPS | {"budget": 82}, {"split": {"name": "base", "size": 100}}, None),
        (SNIPS | {"budget": 82}, BASE | {"model": {"encoder": "my/encoder"}}, None),
        ({"dataset": "snips", "model": "bert_tiny", "budget": 82}, BASE, None),
        ({"dataset": "agnews_subset", "model": "distilbert", "budget": 64}, BASE, None),
    ],
)
def test_a_plain_sweep_shows_the_papers_figure_only_for_the_papers_experiment(tmp_path, cell, config, expected):
    runs(tmp_path, "diversity", [900], cell=cell, config=config)
    assert figures(tmp_path) == [expected]


def test_in_a_named_table_a_stand_in_is_marked_and_cannot_contradict_a_level(tmp_path):
    runs(tmp_path, "none", [800, 801, 800], cell={"dataset": "agnews_subset", "model": "bert_tiny"}, config=BASE)
    write_sweep(tmp_path, table="selection-table2")
    assert figures(tmp_path) == [0.923]
    assert outcomes(tmp_path, "reach the paper's") == [("not resolvable", "")]
    assert "judged on a stand-in" in analyse(tmp_path).document().markdown()


@pytest.mark.parametrize(("model", "expected"), [("att_birnn", [None, 0.9821]), ("slot_gated", [0.9362, None])])
def test_on_atis_each_model_is_compared_in_its_own_protocol(tmp_path, model, expected):
    metrics = {"test": {"intent_acc": 0.9, "intent_acc_any": 0.9}}
    runs(tmp_path, "none", [900], cell={"dataset": "atis", "model": model}, metrics=metrics)
    assert figures(tmp_path) + figures(tmp_path, "intent_acc_any") == expected


def test_a_corpus_is_compared_count_by_count(tmp_path):
    cell, counts = Cell(dataset="snips", model="", arm="none"), {"vocabulary": 11241, "slots": 71}
    Record(status="finished", cell=cell, seed=0, config={}, metrics={"corpus": counts}).write(tmp_path / "snips")
    write_sweep(tmp_path, table="sparseemb-table1")
    assert outcomes(tmp_path, "corpora") == [("reproduced", ""), ("contradicted", "")]
    assert "| vocabulary | 11,241 | 11,241 |" in analyse(tmp_path).document().markdown()


def test_every_claim_is_about_figures_that_its_paper_gives():
    assert len(papers()) >= 7
    for paper in papers().values():
        for claim in paper.claims:
            about = [figures for figures in paper.figures if set(figures.arms) & set(claim.arms)]
            assert set(claim.metrics) <= {name for own in about for values in own.values.values() for name in values}


def test_a_stand_in_never_contradicts_the_paper(tmp_path):
    for arm, right in {"none": 900, "greedy": 850}.items():
        runs(tmp_path, arm, [right] * 3, test_set="tail")
    write_sweep(tmp_path, table="selection-table3")
    assert outcomes(tmp_path, "lower SemER") == [("not seen on a stand-in", "opposite sign")]
    assert "| greedy | \\*-0.45 |" in analyse(tmp_path).document().markdown()
