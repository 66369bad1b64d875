import json

import pytest
from report.made_up_runs import write_run

from nlusift import api
from nlusift.cli.main import main
from nlusift.errors import UserError

GENRE = [{"type": "genre", "start": 5, "end": 9}]
GOLD = [
    {"text": "play jazz", "intent": "play", "slots": GENRE},
    {"text": "Play zydeco, please", "intent": "play"},
    {"text": "stop at 7", "intent": "stop"},
    {"text": "stop please", "intent": "stop"},
    {"text": "play jazz please", "intent": "play", "slots": GENRE},
]


def run(folder, wrong, useful=None, gold=GOLD, drops_slots=()):
    place = write_run(folder, "none", 0, [True])
    rows = [
        row
        | {"predicted": row | ({"intent": "other"} if i in wrong else {}) | ({"slots": []} if i in drops_slots else {})}
        for i, row in enumerate(gold)
    ]
    (place / "predictions").mkdir()
    (place / "predictions" / "test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    if useful is not None:
        words = [
            f"{word},1,1,{str(word in useful).lower()}\n" for word in ("play", "stop", "jazz", "at", "0", "please")
        ]
        (place / "vocabulary.csv").write_text("word,norm,count,useful\n" + "".join(words))
    return place


@pytest.fixture
def written(tmp_path):
    a = run(tmp_path, wrong={1, 2}, useful={"play", "stop", "0"}, drops_slots={4})
    b = run(tmp_path, wrong={1, 3}, useful={"play", "stop", "0", "jazz"})
    assert main(["compare", str(a), str(b), f"out={tmp_path / 'errors.md'}"]) == 0
    return (tmp_path / "errors.md").read_text().replace("\\", "")


def test_the_overlap_is_the_shared_errors_over_all_errors(written):
    assert "| intent | 2 | 2 | 1 | 1 | 1 | 33.3% of 3 |" in written
    assert "| intent or slots | 3 | 2 | 2 | 1 | 1 | 25.0% of 4 |" in written


def test_samples_mark_pruned_and_unknown_words_as_the_model_reads_them(written):
    assert "| A | Play {zydeco}, [please] | other |" in written
    assert "| A | stop [at] 7 | other |" in written
    assert "| A | play [jazz] [please] | no slot there |" in written
    assert "| B | play jazz [please] | genre: jazz |" in written


def test_a_sample_leaves_out_the_slots_that_everyone_agrees_on(tmp_path):
    gold = [GOLD[4] | {"slots": [*GENRE, {"type": "manner", "start": 10, "end": 16}]}]
    a, b = (run(tmp_path, wrong=set(), gold=gold, useful={"play", "jazz", "please"}) for _ in "ab")
    (a / "predictions/test.jsonl").write_text(json.dumps(gold[0] | {"predicted": GOLD[4]}) + "\n")
    written = api.compare(a, b, out=tmp_path / "errors.md").markdown()
    assert "| B |  | manner: please |" in written and "genre: " not in written


def test_error_rates_are_split_by_unknown_words(written):
    assert "| A, intent | 25.0% of 4 | 100.0% of 1 |" in written


def test_a_word_that_one_model_alone_keeps_is_listed_with_its_slot(written):
    assert "Words that B keeps and A prunes: 1 of 1" in written and "| jazz | genre | 2 |" in written
    assert "Words that A keeps" not in written


def test_runs_without_a_vocabulary_still_get_their_overlap(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    api.compare(run(tmp_path, wrong={1}), run(tmp_path, wrong=set()))
    (path,) = tmp_path.glob("outputs/compare/*.md")
    assert "| intent | 1 | 0 | 1 | 0 | 0 | 0.0% of 1 |" in path.read_text()


def test_what_cannot_be_compared_is_refused(tmp_path):
    a, out = run(tmp_path, wrong={1}), tmp_path / "errors.md"
    with pytest.raises(UserError, match="different utterances"):
        api.compare(a, run(tmp_path, wrong={1}, gold=[{"text": "other", "intent": "play"}]), out=out)
    with pytest.raises(UserError, match="no finished run"):
        api.compare(a, tmp_path, out=out)
    with pytest.raises(UserError, match="did you mean test"):
        api.compare(a, a, test_set="tset", out=out)
    with pytest.raises(UserError, match=r"name a \.md file"):
        api.compare(a, a, out=a / "result.json")
    assert not out.exists()
