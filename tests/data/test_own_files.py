import itertools
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nlusift.data.corpora.files import FilesSettings
from nlusift.data.splits import SplitSettings, split
from nlusift.errors import UserError

TWENTY = [(f"say {number}", "yes" if number % 2 else "no") for number in range(19)] + [("help me", "rare")]


def table(path, rows, header="text,intent"):
    path.write_text("\n".join([header, *map(",".join, rows)]) + "\n", encoding="utf-8")
    return path


def test_twenty_rows_are_enough_and_a_class_of_one_row_stays_in_training(tmp_path):
    corpus = FilesSettings(train=table(tmp_path / "nlu.csv", TWENTY)).load()
    parts = split(corpus, SplitSettings(), 0)
    assert len(parts.base) + len(parts.valid) + len(parts.tests["test"]) == 20
    assert {row.intent for row in parts.valid} == {row.intent for row in parts.tests["test"]} == {"yes", "no"}
    assert all("rare" in {row.intent for row in split(corpus, SplitSettings(name="base"), s).base} for s in range(5))


def test_no_validation_rows_are_taken_unless_something_needs_them(tmp_path):
    corpus = FilesSettings(train=table(tmp_path / "nlu.csv", TWENTY)).load()
    parts = split(corpus, SplitSettings(), 0, needs_validation=False)
    assert not parts.valid and len(parts.base) + len(parts.spare_test) == 20
    arms = [split(corpus, SplitSettings(name="base"), 0, needs_validation=needs).base for needs in (True, False)]
    assert arms[0] == arms[1]


@pytest.mark.parametrize("needs_validation", [True, False])
def test_two_rows_an_intent_leave_one_of_each_to_learn_from(tmp_path, needs_validation):
    rows = [(f"{word} {number}", f"intent{number}") for number in range(6) for word in ("say", "tell")]
    corpus = FilesSettings(train=table(tmp_path / "nlu.csv", rows)).load()
    parts = split(corpus, SplitSettings(), 0, needs_validation=needs_validation)
    assert len({row.intent for row in parts.base}) == 6
    assert (len(parts.valid), len(parts.tests["test"])) == ((3, 3) if needs_validation else (0, 6))


def test_the_held_out_rows_stay_put_as_the_file_grows_and_is_reordered(tmp_path):
    rows = [(f"say {number}", f"intent{number % 8}") for number in range(800)]

    def held_out(rows):
        return {row.text for row in FilesSettings(train=table(tmp_path / "nlu.csv", rows)).load().tests["test"]}

    before = held_out(rows[:400])
    assert 60 <= len(before) <= 100
    assert before <= held_out([("new", "intent0"), *rows[:400]])
    assert before == held_out(rows[::-1]) & {text for text, _ in rows[:400]}


@pytest.mark.parametrize("train", ["", "*.csv"])
def test_a_folder_or_pattern_does_not_take_in_the_other_roles_files(tmp_path, train):
    table(tmp_path / "train.csv", TWENTY[:12])
    files = {
        "test": table(tmp_path / "test.csv", TWENTY[12:16]),
        "valid": table(tmp_path / "valid.csv", TWENTY[16:19]),
        "pool": table(tmp_path / "logs.csv", [("unheard of",)], "text"),
    }
    corpus = FilesSettings(train=tmp_path / train, **files).load()
    assert [row.text for row in corpus.train] == [text for text, _ in TWENTY[:12]]
    assert [len(rows) for rows in (corpus.tests["test"], corpus.valid, corpus.pool)] == [4, 3, 1]


def test_testing_on_the_training_file_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"Every row of dataset\.train is also in dataset\.test"):
        FilesSettings(train=table(tmp_path / "a.csv", TWENTY), test=tmp_path / "a.csv").load()


def test_labels_are_spelt_as_in_the_first_training_file_and_new_test_intents_are_named(tmp_path):
    corpus = FilesSettings(
        train=[table(tmp_path / "a.csv", TWENTY), table(tmp_path / "b.csv", [("yep", "YES")])],
        test=table(tmp_path / "c.csv", [("nope", "No"), ("perhaps", "maybe")]),
        pool=table(tmp_path / "d.csv", [("sure", "Yes")]),
    ).load()
    assert [row.intent for row in (corpus.train[-1], *corpus.tests["test"], *corpus.pool)] == [
        "yes",
        "no",
        "maybe",
        "yes",
    ]
    assert corpus.notes == (
        "The training rows lack these intents of dataset.test, whose rows count as wrong: maybe (1).",
    )


def test_a_text_with_two_intents_is_named_and_never_tested_on(tmp_path):
    corpus = FilesSettings(train=table(tmp_path / "a.csv", [*TWENTY, *((t, "rare") for t, _ in TWENTY[:8])])).load()
    assert corpus.notes[0].startswith('"say 0" is labelled both no and rare; "say 1" is labelled both yes and rare')
    assert not {row.text for row in corpus.tests["test"]} & {text for text, _ in TWENTY[:8]}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["say {}", "Say  {}!"]), st.integers(0, 25), st.sampled_from("abcd"))))
def test_duplicates_never_straddle_the_splits_that_are_made(tmp_path, copies):
    rows = TWENTY + [(text.format(number), intent) for text, number, intent in copies]
    corpus = FilesSettings(train=table(tmp_path / "nlu.csv", rows)).load()
    parts = split(corpus, SplitSettings(name="base"), 0)
    sets = (parts.base, parts.pool, parts.valid, parts.tests["test"])
    numbers = [{re.sub(r"\D", "", row.text) for row in part} for part in sets]
    assert all(not one & other for one, other in itertools.combinations(numbers, 2))
    assert {row.intent for row in corpus.train} == {intent for _, intent in rows}
    assert len(corpus.train) + len(corpus.valid) + len(corpus.tests["test"]) == len(rows)


def test_a_given_test_set_is_kept_and_its_duplicates_leave_training(tmp_path):
    shouted = [(text.upper() + "!", intent) for text, intent in TWENTY[:14]]
    corpus = FilesSettings(train=table(tmp_path / "a.csv", TWENTY), test=table(tmp_path / "b.csv", shouted)).load()
    assert len(corpus.tests["test"]) == 14
    assert [row.text for row in corpus.train] == [text for text, _ in TWENTY[14:]]
    assert "Rows of dataset.train that are also in dataset.test are not trained on: 14." in corpus.notes


def test_one_row_a_class_cannot_be_split(tmp_path):
    with pytest.raises(UserError, match=r"give dataset\.test=FILE"):
        FilesSettings(train=table(tmp_path / "nlu.csv", [("hi", "greet"), ("bye", "leave")])).load()


def test_validation_rows_that_are_test_rows_are_noted(tmp_path):
    train, held = table(tmp_path / "a.csv", TWENTY[3:]), table(tmp_path / "b.csv", TWENTY[:3])
    notes = FilesSettings(train=train, valid=held, test=held).load().notes
    assert notes == ("3 rows of dataset.valid also occur in dataset.test.",)


def test_a_pools_domains_are_set_aside_where_training_has_none(tmp_path):
    pool = table(tmp_path / "b.csv", [("sure", "yes", "chat")], "text,intent,domain")
    (row,) = FilesSettings(train=table(tmp_path / "a.csv", TWENTY), pool=pool).load().pool
    assert (row.domain, row.extra) == (None, {"other_domain": "chat"})


def test_a_missing_domain_is_the_one_that_the_intent_has_in_training(tmp_path):
    train = table(tmp_path / "a.csv", [(*row, f"of {row[1]}") for row in TWENTY], "text,intent,domain")
    valid, pool = table(tmp_path / "b.csv", [("nope", "no")]), table(tmp_path / "c.csv", [("ok", "yes"), ("eh", "new")])
    corpus = FilesSettings(train=train, valid=valid, pool=pool).load()
    assert [row.domain for row in (*corpus.valid, *corpus.pool)] == ["of no", "of yes", None]


def test_rows_that_a_file_marks_for_testing_are_the_test_set(tmp_path):
    rows = [(*row, "Test" if number < 4 else "dev" if number < 6 else "train") for number, row in enumerate(TWENTY)]
    path = table(tmp_path / "nlu.csv", rows, "text,intent,split")
    for corpus in (FilesSettings(train=path).load(), FilesSettings(train=path, test=path).load()):
        assert [len(part) for part in (corpus.tests["test"], corpus.valid, corpus.train)] == [4, 2, 14]
        assert not corpus.test_held_out


@pytest.mark.parametrize("test", ["a/test.csv,b/test.csv,c/test.csv", "*/test.csv"])
def test_a_test_file_is_not_trained_on_where_the_test_set_has_more_files_than_the_folder(workspace, tmp_path, test):
    for at, name in enumerate("abc"):
        (tmp_path / name).mkdir()
        table(tmp_path / name / "test.csv", TWENTY[12 + 2 * at : 14 + 2 * at])
    table(tmp_path / "a" / "train.csv", TWENTY[:12])
    corpus = FilesSettings(train="a", test=test).load()
    assert [row.text for row in corpus.train] == [text for text, _ in TWENTY[:12]]
    assert len(corpus.tests["test"]) == 6


def test_the_guesses_of_predict_are_passed_over_in_a_folder_and_named_as_guesses_in_a_pool(tmp_path):
    table(tmp_path / "train.csv", TWENTY)
    header = "text,intent,confidence,scope_score,out_of_scope"
    guesses = table(tmp_path / "guesses.csv", [("maybe", "yes", "0.6", "0.6", "false")], header)
    alone = FilesSettings(train=tmp_path).load()
    assert len(alone.train) + len(alone.tests["test"]) == 20 and "model-labelled" not in str(alone.notes)
    notes = FilesSettings(train=tmp_path, pool=guesses).load().notes
    assert any("1 rows of dataset.pool" in note and "model-labelled" in note for note in notes)
