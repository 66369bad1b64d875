import re

import pytest

from nlusift.attribution.attributed import Attributed, AttributedWord
from nlusift.attribution.word_scores import read_word_scores, word_scores, write_word_scores
from nlusift.errors import UserError


def attributed(true, predicted, *table):
    text = " ".join(word for word, _, _ in table)
    spans = [match.span() for match in re.finditer(r"\S+", text)]
    words = tuple(AttributedWord(*span, *values) for span, (_, *values) in zip(spans, table, strict=True))
    return Attributed(0, text, true, predicted, words, 0.0, 50)


def test_eq_1_on_the_papers_table_1():
    table_1 = [("tell", -0.61, 3.29), ("us", -1.01, 0.64), ("a", 0.37, 0.93), ("bedtime", -2.85, 3.27)]
    scores = word_scores([attributed("Books", "Information", *table_1, ("story", 7.82, -3.80))])
    expected = {"tell": 3.90, "us": 1.65, "a": 0.93, "bedtime": 6.12}
    assert scores == pytest.approx({(word, "Books"): score for word, score in expected.items()})


def test_scores_add_up_over_rows_and_letter_case_and_leave_out_punctuation():
    rows = [attributed("a", "b", ("Play", -1, 0), ("play", 0, 2), ("?", -5, 5)), attributed("a", "c", ("PLAY", -4, 0))]
    assert word_scores(rows) == {("play", "a"): 7}


def test_a_right_answer_adds_only_what_pulled_against_it():
    assert word_scores([attributed("a", "a", ("for", 3, 3), ("against", -2, -2))]) == {("against", "a"): 2}


@pytest.mark.parametrize(
    "scores",
    [{}, {("=", "007"): 0.1 + 0.2, ("null", "7"): 1e-30, ("'s", "NA"): 2.0, ("+", "-1"): 3.0, ("播", "no"): 4.0}],
)
def test_scores_read_back_exactly(tmp_path, scores):
    write_word_scores(scores, tmp_path / "scores.csv")
    assert read_word_scores(tmp_path / "scores.csv") == scores


@pytest.mark.parametrize(
    "text",
    [
        "word,label,score\ncafé,Food,1.25\njazz,Music,0.5\n",
        "\ufeffMy scores;;\r\n\r\nWord;Label;Score\r\nCAFÉ;Food;1,250\r\n jazz ; Music ;0,5\r\n;;\r\n",
        "score,note,label,word\n1,x,Food,café\n.25,,Food,Café\n5E-1,,Music,jazz\n0,,Music,rock\n",
    ],
)
def test_scores_as_people_save_them_read_alike(tmp_path, text):
    (tmp_path / "scores.csv").write_bytes(text.encode())
    assert read_word_scores(tmp_path / "scores.csv") == {("café", "Food"): 1.25, ("jazz", "Music"): 0.5}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,x,high", "not a number"),
        ("b,x,", "not a number"),
        ("b,x,nan", "out of range"),
        ("b,x,-1", "out of range"),
        ("b,,1", "the label is empty"),
        ('b,x,"1,250"', "thousands or decimals"),
    ],
)
def test_a_bad_row_gets_its_line_and_cause(tmp_path, row, cause):
    (tmp_path / "scores.csv").write_text(f"word,label,score\na,x,1\n{row}\n")
    with pytest.raises(UserError, match=f"scores.csv, line 3: .*{cause}"):
        read_word_scores(tmp_path / "scores.csv")


@pytest.mark.parametrize("text", ["word,score\na,1\n", "text,intent\n", ""])
def test_another_kind_of_file_is_refused(tmp_path, text):
    (tmp_path / "scores.csv").write_text(text)
    with pytest.raises(UserError, match="word,label,score"):
        read_word_scores(tmp_path / "scores.csv")
