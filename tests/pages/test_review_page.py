import json
from types import SimpleNamespace

import pytest
from in_browser import HOSTILE, off_screen, press, texts
from playwright.sync_api import expect

from nlusift import api
from nlusift.data.formats import read_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.review import write_audit_page, write_picks_page

NLU = """\
nlu:
- intent: balance
  examples: |
    - what is in my [savings](account)
    - how much do I have
    - pay it
- intent: pay_bill
  examples: |
    - pay it
    - settle my bill
    - settle my bill
    - show my money
    - pay from savings
"""
GUESSES = {
    "😀 check savings please": "balance",
    "pay the gas bill": "balance",
    "tell me a joke": "pay_bill",
    "i lost my card": "pay_bill",
    HOSTILE: "pay_bill",
    "ballance pls": "balance",
}


@pytest.fixture
def nlu(tmp_path):
    (tmp_path / "nlu.yml").write_text(NLU)
    return tmp_path / "nlu.yml"


@pytest.fixture
def picks(nlu):
    reasons = [
        {"predicted": guess, "confidence": (at + 1) / 10, "alternatives": ["balance", "pay_bill"], "reason": HOSTILE}
        for at, guess in enumerate(GUESSES.values())
    ]
    reasons[3]["group"] = 1
    topic = SimpleNamespace(number=1, rows=40, share=0.1, keywords=["card", "<b>"], examples=[HOSTILE])
    rows, train = list(map(Utterance, GUESSES)), read_utterances(nlu)
    return write_picks_page(nlu.with_name("picks.html"), rows, reasons, train=train, topics=[topic], notes=[HOSTILE])


@pytest.fixture
def audit(nlu):
    def issue(kind, rows, **given):
        fields = {"intents": (), "evidence": "Evidence.", "fix": "Fix.", "suggested": None, "slots": None}
        return SimpleNamespace(kind=kind, rows=rows, **fields | given)

    issues = [
        issue("wrong_label", (6,), suggested="balance"),
        issue("conflict", (2, 3), intents=("balance", "pay_bill")),
        issue("near_duplicate", (4, 5)),
        issue("missing_slot", (7,), slots=(Slot("account", 9, 16),)),
        issue("few_rows", (), intents=("balance",)),
    ]
    return write_audit_page(nlu.with_name("audit.html"), read_utterances(nlu), [0.5] * 8, issues)


def saved(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def answers(page, folder):
    return [json.loads(line) for line in saved(page, folder).read_text(encoding="utf-8").split("\n") if line]


def test_picks_are_settled_by_keyboard_and_merged(visit, picks, nlu):
    page = visit(picks)
    press(page, "e")
    page.evaluate("wording.setSelectionRange(10, 10)")
    press(page, "Alt+1 Enter Enter 1 o i")
    page.keyboard.type("card lost")
    press(page, "Shift+Enter s e Home ArrowRight ArrowRight ArrowRight Backspace Enter Enter")
    assert page.text_content("#tally") == "6 of 6 settled"
    merged = api.merge(train=nlu, answers=saved(page, nlu.parent), in_place=True)
    assert (merged.added, merged.skipped, merged.out_of_scope, merged.held) == (4, 1, 1, [])
    assert nlu.read_text(encoding="utf-8") == (
        NLU.replace(
            "- intent: pay_bill", "    - 😀 check [savings](account) please\n    - balance pls\n- intent: pay_bill"
        )
        + "    - pay the gas bill\n- intent: card_lost\n  examples: |\n    - i lost my card\n"
    )
    assert "nlusift merge train=TRAIN answers=picks.answers.jsonl" in page.inner_text("#next")


def test_an_audit_is_settled_and_merging_it_twice_changes_nothing_more(visit, audit, nlu):
    page = visit(audit)
    assert texts(page, ".row .number") == ["7", "3", "4", "5", "6", "8"]
    press(page, "Enter d s s Enter Enter")
    path = saved(page, nlu.parent)
    for _ in range(2):
        api.merge(train=nlu, answers=path, in_place=True)
        assert nlu.read_text().split("\n")[3:] == [
            "    - what is in my [savings](account)",
            "    - how much do I have",
            "    - show my money",
            "- intent: pay_bill",
            "  examples: |",
            "    - pay it",
            "    - settle my bill",
            "    - pay from [savings](account)",
            "",
        ]


def test_no_work_is_lost_when_the_page_is_closed(visit, picks):
    page = visit(picks)
    press(page, "Enter o")
    page.close()
    page = visit(picks)
    assert texts(page, ".settled .verdict") == ["✓ balance", "✓ out of scope"]
    assert texts(page, ".current .said") == ["tell me a joke"]


def test_two_tabs_do_not_overwrite_each_other(visit, picks):
    one, other = visit(picks), visit(picks)
    press(one, "Enter")
    expect(other.locator("#tally")).to_have_text("1 of 6 settled")
    press(other, "j o")
    expect(one.locator("#tally")).to_have_text("2 of 6 settled")


def test_saved_answers_load_in_another_browser(visit, picks, tmp_path):
    page = visit(picks)
    press(page, "e End")
    page.keyboard.type("!!")
    press(page, "Enter Enter o s")
    path, before = saved(page, tmp_path), texts(page, ".settled .said, .settled .verdict")
    page.evaluate("localStorage.clear()")
    page.reload()
    assert page.text_content("#tally") == "0 of 6 settled"
    page.set_input_files("#load", path)
    expect(page.locator("#tally")).to_have_text("3 of 6 settled")
    assert texts(page, ".settled .said, .settled .verdict") == before


def test_a_browser_that_keeps_nothing_says_so(context, visit, picks):
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    expect(visit(picks).locator("#fragile")).to_be_visible()


def test_a_group_is_answered_and_undone_at_once(visit, picks, tmp_path):
    page = visit(picks, "#?sort=intent")
    assert texts(page, ".group b") == ["balance", "pay_bill"]
    press(page, "g Enter")
    assert [(line["intent"], line["review"]) for line in answers(page, tmp_path)] == [("balance", "accepted")] * 3
    press(page, "u")
    assert page.text_content("#tally") == "0 of 6 settled"
    press(page, "Shift+U")
    assert page.text_content("#tally") == "3 of 6 settled"


def test_an_answer_never_reaches_a_marked_row_that_a_filter_hides(visit, picks, tmp_path):
    page = visit(picks)
    press(page, "a /")
    page.keyboard.type("joke")
    press(page, "Enter o")
    assert [line["text"] for line in answers(page, tmp_path)] == ["tell me a joke"]
    page.go_back()
    expect(page.locator(".row")).to_have_count(6)


def test_a_typo_in_the_chooser_creates_no_intent(visit, picks):
    page = visit(picks)
    press(page, "i")
    page.keyboard.type("pay_bilz")
    press(page, "Enter")
    assert page.text_content("#tally") == "0 of 6 settled"
    press(page, "Backspace Enter .")
    assert texts(page, ".settled .verdict") == ["✓ pay_bill"] * 2


def test_a_slot_follows_its_words_when_the_text_is_edited(visit, audit, tmp_path):
    page = visit(audit, "#?show=every&q=what")
    press(page, "e End Backspace Home")
    page.keyboard.type("🙂 so ")
    press(page, "Enter")
    (line,) = answers(page, tmp_path)
    assert (line["text"], line["slots"]) == (
        "🙂 so what is in my saving",
        [{"type": "account", "start": 19, "end": 25}],
    )


def test_hostile_text_stays_text_and_nothing_is_off_a_phones_screen(visit, picks, audit):
    page = visit(picks, width=390)
    page.click("#findings summary")
    page.locator(".row").nth(4).click()
    assert texts(page, ".current .said, .current .why")[:2] == [HOSTILE] * 2
    assert page.locator("img, script").count() == 2
    for keys in ("", "i", "Escape e", "Escape a", "Shift+?"):
        press(page, keys)
        assert off_screen(page) == [], keys
    assert off_screen(visit(audit, width=390)) == []


def test_the_keys_run_on_past_the_end_of_a_page(visit, tmp_path):
    rows = [Utterance(f"text {number}") for number in range(1, 251)]
    page = visit(write_picks_page(tmp_path / "many.html", rows, [{"predicted": "a"}] * 250), "#?sort=text")
    page.locator(".row").nth(99).click()
    press(page, "Enter")
    assert texts(page, ".current .said, .pager") == ["text 101", "Previous101–200 of 250Next"]
    expect(page.locator(".current")).to_be_in_viewport()
    expect(page.locator(".current")).to_be_focused()
