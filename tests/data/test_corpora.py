import pytest

from nlusift.data.corpora import statistics
from nlusift.data.corpora.agnews import AgNewsSubsetSettings
from nlusift.data.corpora.benchmarks import BenchmarkSettings
from nlusift.data.corpora.demo import DemoSettings
from nlusift.data.corpora.intents import IntentCorpusSettings
from nlusift.data.corpora.massive import MassiveSettings, slurp_pool
from nlusift.data.corpora.shifted import read_shifted
from nlusift.data.corpus import SOURCE_FIELD, Corpus
from nlusift.data.splits import SplitSettings, split
from nlusift.data.utterance import Slot, Utterance

BASE = SplitSettings(name="base")


def values(row):
    return [(slot.type, row.value(slot)) for slot in row.slots]


def test_the_demo_is_marked_synthetic_and_repeats_no_row():
    corpus = DemoSettings().load()
    rows = [*corpus.train, *corpus.valid, *corpus.tests["test"]]
    assert "synthetic" in corpus.notes[0]
    assert len({row.text for row in rows}) == len(rows) == 2200
    assert {value for row in rows for kind, value in values(row) if kind == "room"} >= {"kitchen", "living room"}


def test_statistics_count_as_the_paper_does():
    train = [Utterance("fly at 5", "flight#fare", slots=(Slot("time", 4, 8),)), Utterance("fly 12", "flight")]
    corpus = Corpus(train, [], {"test": [Utterance("menu", "meal")]})
    assert statistics(corpus) == {"vocabulary": 3, "slots": 3, "intents": 3, "train": 2, "valid": 0, "test": 1}


@pytest.mark.parametrize(
    ("corpus", "text", "city"),
    [("snips", "i d like st paul now", "st paul"), ("atis", "i'd like st. paul now", "st. paul")],
)
def test_shifted_text_is_written_as_its_corpus_is(tmp_path, corpus, text, city):
    lines = [f"{name}\tI'd like St. Paul,  now?\t\tO O city city O time\ta;b" for name in ("4<SEP>1", "4-2", "2-Apr")]
    (tmp_path / "set.tsv").write_text("\n".join(["header", *lines]))
    for row in read_shifted(tmp_path / "set.tsv", corpus):
        assert (row.text, row.intent, row.extra[SOURCE_FIELD]) == (text, "a#b", 4)
        assert values(row) == [("city", city), ("time", "now")]


def test_no_slurp_pool_row_is_a_test_row():
    test = [Utterance(f"ring ann {n % 30}", "call_make", extra={"id": str(n)}) for n in range(40)]
    sentences = [{"slurp_id": n, "recordings": [{"file": f"{n}.a"}, {"file": f"{n}.b"}]} for n in range(40)]
    labels = {"scenario": "call", "action": "make", "entities": [{"type": "person", "filler": "ann"}]}
    heard = [{"file": f"{n}.{take}", "text": f"annoy ann {n}", **labels} for n in range(40) for take in "ab"]
    pool, kept = slurp_pool(test, sentences, heard)
    spoken = [test[int(row.extra["recording"].partition(".")[0])].text for row in pool]
    assert len(kept) == 20 and len(set(spoken)) == len(pool) >= 10
    assert not set(spoken) & {row.text for row in kept}
    assert {(row.intent, row.slots) for row in pool} == {("call_make", (Slot("person", 6, 9),))}


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "paper"), [("atis", [722, 127, 18, 4478, 500, 893]), ("snips", [11241, 72, 7, 13084, 700, 700])]
)
def test_table_1_equals_the_papers(name, paper):
    assert list(statistics(BenchmarkSettings(name=name).load()).values()) == paper


@pytest.mark.real_data
def test_snips_is_not_validated_on_the_sources_of_its_rewrites():
    usual, shifted = (BenchmarkSettings(name="snips", shifted=flag).load() for flag in (False, True))
    assert [len(rows) for rows in shifted.tests.values()] == [700, 597, 700]
    assert (len(shifted.train), len(shifted.valid)) == (13084 - 700, 700)
    assert set(shifted.valid) <= set(usual.train) - set(shifted.train)


@pytest.mark.real_data
def test_the_agnews_subset_has_the_papers_base_and_validation_sizes():
    parts = split(AgNewsSubsetSettings().load(), BASE, 0)
    assert list(map(len, (parts.base, parts.pool, parts.valid, parts.tests["test"]))) == [32768, 24027, 7600, 7600]


@pytest.mark.real_data
def test_massive_is_scored_on_the_half_that_slurps_pool_leaves():
    parts = split(MassiveSettings(pool="slurp").load(), BASE, 0)
    assert list(map(len, (parts.base, parts.valid, *parts.tests.values()))) == [5757, 2033, 1487, 496]
    assert len(parts.pool) > 1400
    assert not {row.text for row in parts.pool} & {row.text for row in parts.tests["test"]}


@pytest.mark.real_data
def test_a_few_shot_corpus_has_no_validation_set_to_stop_on_and_no_out_of_scope_training_row():
    corpus = IntentCorpusSettings(name="clinc150", shots="5").load()
    assert (len(corpus.train), len(corpus.valid), len(corpus.scored_valid)) == (750, 0, 3100)
    assert {name: len(rows) for name, rows in corpus.tests.items()} == {"test": 4500, "with_oos": 5500}
    assert "oos" not in {row.intent for row in (*corpus.train, *corpus.pool)}
