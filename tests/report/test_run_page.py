import html
import json
import os
import re
import shutil
import subprocess

import pytest

from nlusift.attribution.attributed import Attributed, AttributedWord, write_attributions
from nlusift.report.page import write_page
from nlusift.runs.record import Cell, Record

CHROMIUM = shutil.which("chromium")
HOSTILE = "</script><script>document.title='ran'</script><img src=x onerror=alert(1)><!-- {{ 7*7 }}"

needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")

# What a reader does, and what the page shows after each step.
READER = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const open = (name) => all("#tabs button").find((button) => button.name === name).click();
const type = (value) => Object.assign(all("#search")[0], { value }).dispatchEvent(new Event("input"));
const seen = { tabs: texts("#tabs button"), rows: all("main tbody tr").length };
seen.marks = texts("main tbody tr:first-child mark");
seen.shades = all("main tbody tr:first-child mark").map((mark) => mark.getAttribute("style"));
seen.heat = texts("main tbody tr:nth-child(2) .text");
all(".pager button")[1].click();
seen.second_page = texts("main tbody td")[0];
type("NUMBER 9876");
seen.searched = texts("main tbody .text");
type("");
open("words"); seen.words = texts(".card h2, .card bdi");
open("errors"); seen.errors = texts("main tbody .label"); seen.differs = texts("mark.differs");
open("confusions"); seen.confusions = texts("main tbody td");
all("main tbody button").at(-1).click(); seen.confused = texts("main tbody .label");
open("picks"); seen.picks = texts("main tbody mark, tbody bdi");
open("vocabulary"); type("dropped"); seen.dropped = texts("main tbody bdi");
seen.elements = all("img, script").length;
document.body.replaceChildren(JSON.stringify(seen));
"""


def lines(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def rendered(page):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update" + " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={page.parent / 'profile'}", "--dump-dom", page.as_uri()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    first = Attributed(
        0, "😀 play jazz", "music", "fun", (AttributedWord(2, 6, -2, 1), AttributedWord(7, 11, 0, 0)), 0, 32
    )
    hostile = Attributed(1, HOSTILE, "music", "fun", (AttributedWord(0, 9, 1, 1),), 0, 32)
    many = [Attributed(i, f"number {i}", "a", "b", (AttributedWord(0, 6, 1, 1),), 0, 32) for i in range(2, 10_000)]
    write_attributions([first, hostile, *many], folder / "attributions.jsonl")
    (folder / "word_scores.csv").write_text("word,label,score\njazz,<b>,1\nplay,<b>,3\n")
    (folder / "vocabulary.csv").write_text("word,norm,count,useful\nplay,2.5,9,true\nnull,0.0,1,false\n")
    city = {"text": "🌧 in Oslo", "intent": "weather"}
    lines(
        folder / "predictions/test.jsonl",
        {"text": "right", "intent": "a", "predicted": {"text": "right", "intent": "a"}},
        {"text": "wrong", "intent": "a", "predicted": {"text": "wrong", "intent": HOSTILE, "confidence": 0.5}},
        {**city, "slots": [{"type": "city", "start": 5, "end": 9}], "predicted": city},
    )
    reasons = {"pick_words": [{"word": "play", "score": 3}], "pick_errors": [{"text": HOSTILE, "predicted": "fun"}]}
    lines(folder / "picks.jsonl", {"text": "🎷 PLAY it", "intent": "music", "pick_rank": 1, "pick_score": 3, **reasons})
    cell, metrics = Cell(dataset="demo", model="tiny", arm="diversity"), {"test": {"intent_acc": 2 / 3, "slot_f1": 0}}
    Record(status="finished", cell=cell, seed=0, config={}, metrics=metrics, notes=[HOSTILE]).write(folder)
    return write_page(folder)


@pytest.fixture(scope="module")
def seen(page):
    copy = page.with_name("read.html")
    source = re.sub("<meta http-equiv[^>]*>", "", page.read_text(encoding="utf-8"))
    copy.write_text(source.replace("</body>", f"<script>{{{READER}}}</script></body>"), encoding="utf-8")
    return json.loads(html.unescape(re.search("<body>(.*)</body>", rendered(copy), re.DOTALL)[1]))


@needs_chromium
def test_the_page_runs_under_its_own_policy_with_the_records_figures_and_notes(page):
    dom = rendered(page)
    assert "default-src 'none'" in dom
    assert "<title>demo · tiny · diversity · seed 0</title>" in dom
    assert "66.67%" in dom
    assert f"<li>{html.escape(HOSTILE, quote=False)}</li>" in dom
    assert "1–50 of 10,000" in dom


@needs_chromium
def test_heat_maps_shade_the_right_words_after_an_emoji(seen):
    assert seen["marks"] == ["play", "jazz"] * 2
    shades = [re.search(r"--(\w+)\) ?/ ?([\d.]+)", style).groups() for style in seen["shades"]]
    assert [(side, float(alpha)) for side, alpha in shades[::2]] == [("away", 0.6), ("toward", 0.3)]


@needs_chromium
def test_markup_in_texts_and_labels_stays_text(seen):
    assert seen["heat"] == [HOSTILE] * 2
    assert seen["words"] == ["<b>", "play", "jazz"]
    assert seen["picks"] == ["PLAY", HOSTILE]
    assert seen["elements"] == 3  # the content, the page's script and the reader's


@needs_chromium
def test_many_rows_are_paged_and_all_are_searched(seen):
    assert seen["tabs"] == ["Heat maps10,000", "Top words1", "Confusions3", "Errors2", "Picks1", "Vocabulary2"]
    assert (seen["rows"], seen["second_page"]) == (50, "51")
    assert seen["searched"] == ["number 9876"] * 2
    assert seen["dropped"] == ["null"]


@needs_chromium
def test_a_confusion_leads_to_its_errors(seen):
    assert seen["confusions"][:4] == ["explained rows", "a", "b", "9,998"]
    assert seen["errors"] == ["a", HOSTILE, "weather", "weather"]
    assert seen["differs"] == ["Oslo"]
    assert seen["confused"] == ["a", HOSTILE]


def test_a_folder_with_nothing_to_show_still_gets_its_page(tmp_path):
    for name in ("attributions.jsonl", "picks.jsonl"):
        (tmp_path / name).touch()
    (tmp_path / "word_scores.csv").write_text("word,label,score\n")
    content = re.search('type="application/json">(.*?)</script>', write_page(tmp_path).read_text(encoding="utf-8"))[1]
    assert json.loads(content) == {"heat": [], "words": [], "confusions": [], "picks": []}
