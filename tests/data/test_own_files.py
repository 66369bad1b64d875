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
    assert (len(corpus.train), len(corpus.valid), len(corpus.tests["test"])) == (16, 2, 2)
    assert {row.intent for row in corpus.valid} == {row.intent for row in corpus.tests["test"]} == {"yes", "no"}
    assert all("rare" in {row.intent for row in split(corpus, SplitSettings(name="base"), s).base} for s in range(5))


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


def test_a_given_test_set_is_kept_and_validation_avoids_it(tmp_path):
    train, test = table(tmp_path / "train.csv", TWENTY), table(tmp_path / "test.csv", TWENTY[:14])
    corpus = FilesSettings(train=train, test=test).load()
    assert len(corpus.tests["test"]) == 14
    assert len(corpus.valid) == 2 and not set(corpus.valid) & set(corpus.tests["test"])
    assert "14 rows of dataset.test also occur in dataset.train." in corpus.notes


def test_an_unlabelled_pool_loses_its_duplicates_and_says_how_many(tmp_path):
    logged = [(text.upper(),) for text, _ in TWENTY] + [("new one",), ("New one?",), ("another",)]
    files = {
        "train": table(tmp_path / "a.csv", TWENTY, "said,label"),
        "pool": table(tmp_path / "b.csv", logged, "said"),
    }
    corpus = FilesSettings.parse({**files, "columns": {"text": "said"}}).load()
    assert [(row.text, row.intent) for row in corpus.pool] == [("new one", None), ("another", None)]
    assert any(note.startswith("21 of the pool's 23 rows were dropped") for note in corpus.notes)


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
