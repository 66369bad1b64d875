import json
import re

import pytest
from in_browser import HOSTILE, colours, focused, off_screen, press, texts
from playwright.sync_api import expect

from nlusift.attribution.attributed import Attributed, AttributedWord, write_attributions
from nlusift.report.page import write_page
from nlusift.runs.record import Cell, Record

TABS = ("heat", "words", "confusions", "errors", "picks", "vocabulary")


def lines(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    first = Attributed(
        0, "😀 play jazz", "music", "fun", (AttributedWord(2, 6, -2, 1), AttributedWord(7, 11, 0, 0)), 0, 32
    )
    hostile = Attributed(1, HOSTILE, "music", "fun", (AttributedWord(0, 9, 1, 1),), 0, 32)
    many = [Attributed(i, f"number {i}", "a", "b", (AttributedWord(0, 6, 1, 1),), 0, 32) for i in range(2, 10_000)]
    write_attributions([first, hostile, *many], folder / "attributions.jsonl")
    (folder / "word_scores.csv").write_text("word,label,score\njazz,<b>,1\nplay,<b>,3\n")
    (folder / "vocabulary.csv").write_text(
        "word,norm,count,useful,shared\nplay,2.5,9,true,\nplayer,1,20,false,1\nreplay,1,2,false,1\nnull,0.0,1,false,\n"
    )
    city = {"text": "🌧 in Oslo", "intent": "weather"}
    lines(
        folder / "predictions/test.jsonl",
        {"text": "right", "intent": "a", "predicted": {"text": "right", "intent": "a"}},
        {"text": "wrong", "intent": "a", "predicted": {"text": "wrong", "intent": HOSTILE, "confidence": 0.5}},
        {"text": "back", "intent": HOSTILE, "predicted": {"text": "back", "intent": "a", "confidence": 0.9}},
        {"text": "again", "intent": "a", "predicted": {"text": "again", "intent": HOSTILE, "confidence": 0.1}},
        {**city, "slots": [{"type": "city", "start": 5, "end": 9}], "predicted": city},
    )
    reasons = {"pick_words": [{"word": "play", "score": 3}], "pick_errors": [{"text": HOSTILE, "predicted": "fun"}]}
    lines(folder / "picks.jsonl", {"text": "🎷 PLAY it", "intent": "music", "pick_rank": 1, "pick_score": 3, **reasons})
    cell, metrics = Cell(dataset="demo", model="tiny", arm="diversity"), {"test": {"intent_acc": 2 / 3, "slot_f1": 0}}
    Record(status="finished", cell=cell, seed=0, config={}, metrics=metrics, notes=[HOSTILE], useful_vocab=0.5).write(
        folder
    )
    return write_page(folder)


def test_the_page_opens_with_the_records_figures_and_notes(visit, run):
    page = visit(run)
    assert page.title() == "demo · tiny · diversity · seed 0"
    assert texts(page, ".metrics td") == ["test", "66.67%", "0.00%"]
    assert texts(page, ".notes li") == [HOSTILE]
    assert texts(page, ".pager") == ["Previous1–50 of 10,000Next"]


def test_heat_maps_shade_the_right_words_after_an_emoji(visit, run):
    marks = visit(run).locator("main tbody tr:first-child mark")
    assert marks.all_text_contents() == ["play", "jazz"] * 2
    shades = [re.search(r"--(\w+)\) ?/ ?([\d.]+)", mark.get_attribute("style")).groups() for mark in marks.all()]
    assert [(side, float(alpha)) for side, alpha in shades[::2]] == [("away", 0.6), ("toward", 0.3)]


def test_heat_map_figures_need_no_mouse(visit, run):
    page = visit(run)
    page.get_by_label("show each word's figure").focus()
    press(page, "Space")
    shown = "getComputedStyle(document.querySelector('tbody mark'), '::after').content"
    assert page.evaluate(shown) == '"-2.00"'
    press(page, "Space")
    assert page.evaluate(shown) == "none"


def test_markup_in_texts_and_labels_stays_text(visit, run):
    assert texts(visit(run), "tbody tr:nth-child(2) .text") == [HOSTILE] * 2
    assert texts(visit(run, "#words"), ".card h2, .card bdi") == ["<b>", "play", "jazz"]
    page = visit(run, "#picks")
    assert texts(page, "tbody mark, tbody bdi") == ["PLAY", HOSTILE]
    assert page.locator("img, script").count() == 2


def test_search_matches_whole_words_in_every_tab(visit, run):
    page = visit(run, "#vocabulary")
    page.fill("#search", "PLAY")
    assert texts(page, "tbody bdi") == ["play"]
    assert texts(page, "#tabs .faint") == ["1", "1", "0", "0", "1", "1"]
    page.fill("#search", "play*")
    assert texts(page, "tbody bdi") == ["play", "player"]
    page.fill("#search", "number 987")
    page.get_by_role("link", name="Heat maps").click()
    expect(page.locator("tbody .text")).to_have_text(["number 987"] * 2)
    page.fill("#search", "😀")
    assert texts(page, "tbody .text") == ["😀 play jazz"] * 2


def test_sorting_and_filtering_survive_a_reload_and_go_back(visit, run):
    page = visit(run, "#vocabulary")
    page.get_by_role("button", name="count").click()
    assert texts(page, "tbody bdi") == ["null", "replay", "play", "player"]
    page.get_by_role("button", name="count").click()
    page.select_option("select[name=fate]", "shared")
    page.reload()
    assert texts(page, "tbody bdi") == ["player", "replay"]
    page.go_back()
    expect(page.locator("tbody bdi")).to_have_text(["player", "play", "replay", "null"])


def test_the_keyboard_keeps_its_place(visit, run):
    page = visit(run)
    page.get_by_role("button", name="Next").focus()
    press(page, "Enter Enter")
    assert (texts(page, "main td")[0], focused(page)) == ("101", "Next")
    page.get_by_role("button", name="row").focus()
    press(page, "Enter Enter")
    assert (texts(page, "main td")[0], focused(page)) == ("10000", "row")
    page.get_by_role("link", name="Errors").focus()
    press(page, "Enter")
    expect(page.locator("#tabs [aria-current=true]")).to_have_text("Errors4")
    assert focused(page) == "Errors4"


def test_a_confusion_adds_up_both_directions_and_leads_to_its_rows(visit, run):
    page = visit(run, "#confusions?set=test")
    assert texts(page, "main td") == ["test", "a", HOSTILE, "3", "", "2", "1", "show"]
    page.locator("tbody a").click()
    expect(page.locator("tbody .text")).to_have_text(["wrong", "back", "again"])
    assert texts(visit(run, "#errors?wrong=slots+only"), "mark.differs") == ["Oslo"]


def test_the_vocabulary_has_one_figure_for_what_is_kept(visit, run):
    page = visit(run, "#vocabulary")
    assert "keeps 50.0% of its training vocabulary" in page.text_content("header")
    assert page.text_content(".about").startswith("The model keeps 2 vectors for 4 training words (50.0%)")


def test_nothing_is_off_a_phones_screen(visit, run):
    page = visit(run, width=390)
    for tab in TABS:
        page.goto(f"{run.as_uri()}#{tab}")
        expect(page.locator(f"main.{tab}")).to_be_visible()
        assert off_screen(page) == [], tab


def test_the_theme_follows_the_system_until_one_is_chosen(visit, run):
    page = visit(run)
    light = colours(page)
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert colours(page) == ["rgb(230, 237, 243)", "rgb(17, 22, 28)"]
    page.click("#theme")
    page.reload()
    assert colours(page) == light == ["rgb(28, 33, 40)", "rgb(255, 255, 255)"]


def test_a_garbled_address_still_shows_a_page(visit, run):
    page = visit(run, "#constructor?page=-9&sort=%E0&true=<img src=x onerror=alert(1)>")
    assert page.text_content("main > p:last-child").startswith("Nothing matches.")


def test_a_folder_with_nothing_to_show_still_gets_its_page(tmp_path):
    for name in ("attributions.jsonl", "picks.jsonl"):
        (tmp_path / name).touch()
    (tmp_path / "word_scores.csv").write_text("word,label,score\n")
    content = re.search('type="application/json">(.*?)</script>', write_page(tmp_path).read_text(encoding="utf-8"))[1]
    assert json.loads(content) == {"heat": [], "words": [], "confusions": [], "picks": []}
