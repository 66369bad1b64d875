import csv
import gzip
import json

import polars as pl
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nlusift.data.formats import read_csv, read_utterances, write_csv, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

FILES = [
    "a.jsonl",
    "a.json",
    "a.csv",
    "a.tsv",
    "a.parquet",
    "a.yml",
    "a.conll",
    "a.xlsx",
    "a.jsonl.gz",
    "a.csv.gz",
    "a.parquet.gz",
]

AWKWARD = [
    Utterance("NA", "yes"),
    Utterance("null", "no"),
    Utterance("007", "007"),
    Utterance("7", "7"),
    Utterance("what now?", "ask help"),
    Utterance("nothing", "null"),
    Utterance("2024-01-02", "1.10"),
    Utterance("=1+1", "=formula"),
    Utterance("'=1+1", "NA"),
    Utterance("<r><t>bold</t></r>", "yes"),
    Utterance("<script>alert(1)</script>", "yes"),
    Utterance('# say "hi", then; stop: - now', "on"),
    Utterance("fly from New York", "fly", slots=(Slot("from-city", 9, 17),)),
    Utterance("🎵 Oslo Rome", "fly", slots=(Slot("city", 2, 6), Slot("city", 7, 11))),
]
INSIDE_WORDS = [
    Utterance("call Ann's office", "call", slots=(Slot("name", 5, 8),)),
    Utterance("播放周杰伦的歌", "play", slots=(Slot("artist", 2, 5),)),
    Utterance("東京の天気", "weather", slots=(Slot("city", 0, 2),)),
    Utterance("pay 20usd", "pay", slots=(Slot("amount", 4, 6), Slot("currency", 6, 9))),
]
NESTED = {"id": "007", "score": 0.5, "seen": True, "reasons": [{"word": "jazz", "errors": [1, 2]}]}


@pytest.mark.parametrize("name", [*FILES, "folder"])
def test_awkward_texts_and_labels_come_back_as_they_were(tmp_path, name):
    assert write_utterances(AWKWARD, tmp_path / name) == []
    assert read_utterances(tmp_path / name) == AWKWARD


@pytest.mark.parametrize("name", FILES)
def test_slots_inside_words_and_in_unspaced_scripts_come_back(tmp_path, name):
    assert write_utterances(INSIDE_WORDS, tmp_path / name) == []
    assert read_utterances(tmp_path / name) == INSIDE_WORDS


def test_a_seq_folder_keeps_slots_inside_words_by_adding_spaces_and_says_so(tmp_path):
    (loss,) = write_utterances(INSIDE_WORDS[:2], tmp_path / "out")
    assert "spacing is changed in 2 of 2 rows" in loss
    assert (tmp_path / "out/seq.in").read_text("utf-8") == "call Ann 's office\n播放 周杰伦 的歌\n"
    assert (tmp_path / "out/seq.out").read_text() == "O B-name O O\nO B-artist O\n"


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.parquet", "a.yml", "a.conll"])
def test_the_domain_and_nested_fields_pass_through(tmp_path, name):
    rows = [Utterance("play jazz", "play", "music", (Slot("genre", 5, 9),), NESTED), Utterance("stop", "stop")]
    assert write_utterances(rows, tmp_path / name) == []
    assert read_utterances(tmp_path / name) == rows


def test_csv_keeps_nested_fields_as_json_text_and_says_so(tmp_path):
    lost = write_utterances([Utterance("play", "play", extra=NESTED)], tmp_path / "a.csv", typed=True)
    assert [loss.split(": ")[1].split(" in ")[0] for loss in lost] == [
        f"the field {name} becomes text" for name in ("score", "seen", "reasons")
    ]
    assert json.loads(read_utterances(tmp_path / "a.csv")[0].extra["reasons"]) == NESTED["reasons"]


@pytest.mark.parametrize(
    ("name", "row", "said"),
    [
        ("folder", Utterance("a", "x", "music"), "the domain is lost"),
        ("folder", Utterance("a", "x", extra={"id": 1}), "the field id is lost"),
        ("folder", Utterance("a\nb", "x"), "spacing is changed"),
        ("folder", Utterance("a", "x", slots=(Slot("two words", 0, 1),)), "slots are lost or changed"),
        ("a.conll", Utterance("a b", "x", slots=(Slot("s", 0, 3), Slot("t", 2, 3))), "slots are lost or changed"),
        ("a.conll", Utterance("a", "x", slots=(Slot("s", 0, 1, {"role": "to"}),)), "slots lose their role"),
        ("a.yml", Utterance("see [this](link)", "x"), "the text is changed"),
        ("a.jsonl", Utterance("a", "x", extra={"text": "b"}), "the field text is renamed other_text"),
    ],
)
def test_each_kind_of_loss_is_returned_and_logged(tmp_path, caplog, name, row, said):
    lost = write_utterances([Utterance("fine", "x"), row], tmp_path / name)
    assert any(said in loss and "1 of 2 rows (first in row 2)" in loss for loss in lost)
    assert said in caplog.text


def test_parquet_holds_a_field_of_mixed_types_as_text(tmp_path):
    rows = [Utterance("a", "x", extra={"id": 1}), Utterance("b", "x", extra={"id": "b"})]
    assert "the field id becomes text" in write_utterances(rows, tmp_path / "a.parquet", typed=True)[0]
    assert pl.read_parquet(tmp_path / "a.parquet")["id"].to_list() == ["1", "b"]


def test_rasa_refuses_a_row_without_an_intent_and_keeps_the_old_file(tmp_path):
    (tmp_path / "a.yml").write_text("old")
    with pytest.raises(UserError, match="row 2 has no intent"):
        write_utterances([Utterance("a", "x"), Utterance("b")], tmp_path / "a.yml")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.yml", "old")]


@pytest.mark.parametrize("name", [*FILES, "folder"])
def test_no_rows_make_a_file_that_reads_as_no_rows(tmp_path, name):
    write_utterances([], tmp_path / name)
    assert read_utterances(tmp_path / name, labelled=False) == []


def test_jsonl_is_written_in_the_documented_shape(tmp_path):
    write_utterances(
        [Utterance("play jazz", "Play", "music", (Slot("genre", 5, 9),), {"id": 3})], tmp_path / "a.jsonl.gz"
    )
    assert json.loads(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes())) == {
        "text": "play jazz",
        "intent": "Play",
        "domain": "music",
        "slots": [{"type": "genre", "start": 5, "end": 9}],
        "id": 3,
    }


def test_a_yaml_1_1_reader_sees_the_same_intents_and_fields(tmp_path):
    write_utterances([*AWKWARD, Utterance("a", "x", "no", extra={"at": "7:30"})], tmp_path / "a.yml")
    *blocks, last = yaml.safe_load((tmp_path / "a.yml").read_bytes())["nlu"]
    assert {block["intent"] for block in blocks} == {row.intent for row in AWKWARD}
    assert last["examples"][0]["metadata"] == {"domain": "no", "at": "7:30"}


def test_no_cell_of_a_csv_starts_a_formula_and_the_reader_undoes_the_guard(tmp_path):
    texts = ["=1+1", "+1", "-a", "@sum", " =1", "\t=1", "'=1", "it's", "-5"]
    write_csv(pl.DataFrame({"=head": texts, "score": -1.5}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        written = dict(csv.reader(file))
    assert list(written) == ["'=head", "'=1+1", "'+1", "'-a", "'@sum", "' =1", "'\t=1", "''=1", "it's", "-5"]
    assert written["it's"] == "-1.5"
    assert read_csv(tmp_path / "a.csv")["=head"].to_list() == texts


def test_a_formula_after_a_semicolon_is_quoted(tmp_path):
    write_utterances([Utterance("a;=1+1", "x")], tmp_path / "a.csv")
    assert '"a;=1+1"' in (tmp_path / "a.csv").read_text()


@st.composite
def utterances(draw):
    text = draw(st.text("ab ,;|\t\r\n\"'=-#[](){}:\\é播\u2028\x85\ufeff🎵", min_size=1, max_size=12).filter(str.strip))
    edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=4)))
    spans = zip(edges[::2], edges[1::2], strict=False)
    slots = tuple(Slot("from-city", a, b) for a, b in spans if text[a:b] == text[a:b].strip())
    return Utterance(text, draw(st.sampled_from(["yes", "007", "a b", "-", '"q"'])), slots=slots)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.tsv", "a.parquet", "a.xlsx"])
@given(rows=st.lists(utterances(), min_size=1, max_size=4))
def test_any_text_survives_the_formats_with_offsets(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / name
    write_utterances(rows, path)
    assert read_utterances(path) == rows


@pytest.mark.parametrize("name", ["a.yml", "a.conll", "folder"])
@given(rows=st.lists(utterances(), min_size=1, max_size=2))
def test_the_other_formats_keep_a_row_or_say_that_they_cannot(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / name
    try:
        lost = write_utterances(rows, path)
    except UserError as error:
        assert "cannot hold these rows" in str(error)
    else:
        assert bool(lost) == (read_utterances(path, labelled=False) != rows)
