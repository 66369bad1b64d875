import pytest
from in_browser import HOSTILE, off_screen, texts
from playwright.sync_api import expect
from report.made_up_runs import first, write_run, write_sweep

from nlusift.papers.analysis import analyse, report_sweep
from nlusift.report.page import write_page
from nlusift.report.sweep_page import answer


def arms(folder, scores, **fields):
    return [
        write_run(folder, arm, seed, first(right), **fields)
        for arm, by_seed in scores.items()
        for seed, right in enumerate(by_seed)
    ]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep #1")
    scores = {"none": [800, 802, 804], "random": [806, 796, 807], "guarded": [900, 903, 903]}
    runs = arms(folder, scores, cell={"dataset": HOSTILE})
    write_sweep(folder)
    for run in runs:
        write_page(run)
    report_sweep(folder)
    return folder / "report.html"


@pytest.mark.parametrize(
    ("scores", "start", "end"),
    [
        ({"none": [900, 920]}, "intent_acc is 91.00% over 2 seeds.", ""),
        (
            {"none": [800, 802, 804], "guarded": [900, 903, 903]},
            "guarded beats the baseline on intent_acc: +10.00",
            ").",
        ),
        ({"none": [900, 903, 903], "guarded": [800, 802, 804]}, "guarded is worse than the baseline", ")."),
        ({"none": [800, 810], "guarded": [812, 802]}, "guarded is not shown to differ", "an interval that spans zero."),
        ({"none": [800], "guarded": [900]}, "guarded is not shown to differ", "with one seed only."),
        ({"margin": [800], "guarded": [900]}, "The best intent_acc is 90.00% (guarded)", "no arm has a control."),
    ],
)
def test_the_answer_says_no_more_than_the_runs_show(tmp_path, scores, start, end):
    arms(tmp_path, scores)
    said = answer(analyse(tmp_path).estimates, [])
    assert said.startswith(start) and said.endswith(end), said


def test_the_report_opens_with_its_answer_and_says_which_intervals_span_zero(visit, report):
    page = visit(report, "#tables?section=intent_acc")
    assert page.text_content("h1 + p").startswith(
        "1 of 2 arms beats the baseline on intent_acc; the best is guarded, at +10.00 points (±"
    )
    assert texts(page, "tr:has(.unclear) td:first-child") == ["random"]
    assert HOSTILE in page.text_content("figcaption")
    assert page.locator("img, script").count() == 2


def test_a_table_sorts_by_figure_within_each_metric(visit, report):
    page = visit(report)
    for _ in range(2):
        page.get_by_role("button", name="mean ± sd").click()
    page.reload()
    names = texts(page, "td:first-child")
    assert names[:4] == ["intent_acc", "guarded", "random", "none"]
    assert names[names.index("semer") :][:4] == ["semer", "none", "random", "guarded"]


def test_the_report_links_to_each_run_and_back(visit, report):
    page = visit(report, "#runs?q=guarded&seed=1")
    assert texts(page, "#tabs .faint")[-1] == "3"
    page.locator("tbody a").click()
    expect(page.locator("h1")).to_contain_text("guarded · seed 1")
    page.get_by_role("link", name="Back to the sweep's report").click()
    expect(page.locator("#answer")).to_be_visible()


def test_nothing_is_off_a_phones_screen(visit, report):
    for tab in ("tables", "plots", "runs"):
        assert off_screen(visit(report, f"#{tab}", width=390)) == [], tab
