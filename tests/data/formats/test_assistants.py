import difflib
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_exports import CLU, FILES, FOLDERS, WATSON, export

from nlusift.data.formats import format_of, left_behind, read_synonyms, read_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

EXPORTS = [*FOLDERS, *FILES, "nlu.md"]
AMENDABLE = [name for name in EXPORTS if name != "alexa.json"]


def play(name):
    return "music/play" if name in ("es", "cx") else "play"


def zipped(path):
    return Path(shutil.make_archive(path, "zip", *([path] if path.is_dir() else [path.parent, path.name])))


def texts_of(path):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist() if not name.endswith("/")}
    files = [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]
    return {str(each.relative_to(path)): each.read_bytes().decode() for each in files}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_examples_and_nothing_else(tmp_path, seen, name):
    path = export(tmp_path, name)
    assert seen(path) == seen(zipped(path)) == [("🎷 play jazz", play(name), "genre=jazz"), ("that's enough", "stop")]
    assert read_utterances(path)[1].no_slots
    assert "left out" in left_behind([path])[0]


@pytest.mark.parametrize("name", [*FOLDERS, "clu.json"])
def test_other_languages_are_counted_and_can_be_asked_for(tmp_path, seen, caplog, name):
    path = export(tmp_path, name)
    read_utterances(path)
    assert "left out: 1 in de" in caplog.text
    assert seen(path, language="de") == [("spiel was", play(name))]
    assert len(seen(path, language="all")) == 3
    with pytest.raises(UserError, match="no utterances in fr"):
        seen(path, language="fr")


def test_a_placeholder_gets_a_value_of_its_type_or_else_its_name(save, seen, caplog):
    slots = [{"name": "to", "type": "AMAZON.US_CITY"}, {"name": "SongTitle", "type": "AMAZON.MusicRecording"}]
    samples = ["fly to {to}", "play {SongTitle}", "call {mum|who}"]
    path = save("a.json", {"intents": [{"name": "x", "samples": samples, "slots": slots}]})
    fly, *others = seen(path)
    assert fly[2] in ("to=Chicago", "to=London", "to=Seattle")
    assert others == [("play song title", "x", "SongTitle=song title"), ("call mum", "x", "who=mum")]
    assert [row.extra["template"] for row in read_utterances(path)] == samples
    assert "3 of 3 utterances are templates" in caplog.text


def test_a_dialogflow_template_and_a_lone_file_of_phrases(save, seen):
    phrases = [{"isTemplate": True, "data": [{"text": "a @size:size pizza"}]}]
    assert seen(save("order_usersays_en.json", phrases)) == [("a size pizza", "order", "size=size")]


def test_counterexamples_have_no_intent(save):
    path = save("a.json", WATSON | {"counterexamples": [{"text": "moo"}]})
    assert [(row.intent, row.no_intent) for row in read_utterances(path, labelled=False)][2] == (None, True)


def test_splits_in_one_file_are_named(save):
    path = save("a.json", {"train": [["a", "x"]], "oos_val": [["b", "oos"]], "test": [["c", "x"]]})
    assert [row.extra["split"] for row in read_utterances(path)] == ["train", "valid", "test"]


@pytest.mark.parametrize(
    "content",
    [
        {"sentences": [{"text": "hi", "intent": "greet"}]},
        {"data": [{"text": "hi", "label": "greet"}]},
        {"text": {"0": "hi"}, "label": {"0": "greet"}},
        {"intents": [{"intent": "greet", "text": ["hi"], "responses": ["hello"]}]},
        [{"tag": "greet", "patterns": ["hi"]}],
        [["hi", "greet"]],
        {"displayName": "greet", "trainingPhrases": [{"parts": [{"text": "hi"}]}]},
    ],
)
def test_other_json_layouts(save, seen, content):
    assert seen(save("a.json", content)) == [("hi", "greet")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WATSON | {"assets": CLU["assets"]}, "could be Watson or Azure CLU"),
        ({"name": "bot", "flows": []}, "fits no known layout of utterances; its keys are name, flows"),
        ({"intents": [{"intent": "x", "examples": [{"txt": "a"}]}]}, "utterance 1: under x, an example should be"),
    ],
)
def test_a_file_that_fits_two_formats_or_none_says_so(save, content, message):
    with pytest.raises(UserError, match=message):
        read_utterances(save("a.json", content))


def test_a_rasa_projects_lookups_stories_and_readme_are_not_utterances(tmp_path, save, seen):
    (tmp_path / "data").mkdir()
    export(tmp_path / "data", "nlu.md")
    others = {"domain.yml": "", "data/stories.md": "## path\n* play\n  - utter_ok\n", "data/cities.csv": "city\nOslo\n"}
    for name, content in (others | {"data/lookups/a.txt": "new york\tnew_york\n", "data/b.json": '["Oslo"]'}).items():
        save(name, content)
    assert len(seen(tmp_path)) == 2


def test_an_archive_is_held_to_the_limits_and_never_unpacked(tmp_path, monkeypatch, seen):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data\\a.csv", "text,intent\n" + "hi,greet\n" * 100)
        archive.writestr("../b.csv", "text,intent\nout,side\n")
        archive.writestr("__MACOSX/data/._a.csv", b"\0")
    assert set(seen(path)) == {("hi", "greet")}
    monkeypatch.setattr("nlusift.data.formats.archive.MAX_DOCUMENT", 500)
    with pytest.raises(UserError, match="more than an archive's limit"):
        seen(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(UserError, match="not a readable zip"):
        seen(path)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", AMENDABLE[:-1])
def test_adding_rows_leaves_every_line_of_an_export_as_it_was(tmp_path, seen, name, packed):
    path = export(tmp_path, name, "\r\n")
    path = zipped(path) if packed else path
    added = [Utterance("🎵 some soul", play(name), slots=(Slot("genre", 7, 11),)), Utterance("louder", "volume")]
    format_of(path).amend(path, out := tmp_path / f"new{path.suffix}", added, [])
    genre = "jazz" if name.startswith("lex") else "soul"
    soul = (f"🎵 some {genre}", play(name), f"genre={genre}")
    assert sorted(seen(out)) == sorted([*seen(path), soul, ("louder", "volume")])
    before, after = texts_of(path), texts_of(out)
    for inner, text in before.items():
        old, new = ([line.rstrip(",") for line in each.split("\r\n")] for each in (text, after[inner]))
        assert [line for line in difflib.ndiff(old, new) if line.startswith("- ")] == []


def test_a_new_intent_and_a_new_slot_type_are_declared(tmp_path):
    row = Utterance("at six", "wake", slots=(Slot("time", 3, 6),))
    for name in ("clu.json", "es"):
        format_of(path := export(tmp_path, name)).amend(path, tmp_path / f"new-{name}", [row], [])
    assets = json.loads((tmp_path / "new-clu.json").read_bytes())["assets"]
    assert (assets["intents"][-1], assets["entities"][-1]) == ({"category": "wake"}, {"category": "time"})
    (parameter,) = json.loads((tmp_path / "new-es/intents/wake.json").read_bytes())["responses"][0]["parameters"]
    assert (parameter["name"], parameter["dataType"]) == ("time", "@sys.any")


@pytest.mark.parametrize("name", ["es", "cx"])
def test_an_intents_name_cannot_lead_out_of_the_agent(tmp_path, seen, name):
    format_of(path := export(tmp_path, name)).amend(path, tmp_path / "new", [Utterance("a", "../../x")], [])
    assert ("a", "../../x") in seen(tmp_path / "new")
    assert sorted(each.name for each in tmp_path.iterdir()) == sorted([name, "new"])


@pytest.mark.parametrize("name", AMENDABLE)
@settings(max_examples=12)
@given(data=st.data())
def test_rows_that_are_added_and_removed_read_back_so(tmp_path_factory, name, data):
    words = st.lists(st.text("ab'\"\\é播🎵", min_size=1, max_size=3), min_size=1, max_size=3)
    added = [
        Utterance(
            " ".join(each), intent, slots=(Slot("genre", 0, len(each[0])),) if marked and "lex" not in name else ()
        )
        for each, intent, marked in data.draw(
            st.lists(st.tuples(words, st.sampled_from(["stop", "new"]), st.booleans()), max_size=3)
        )
    ]
    removed = data.draw(st.sets(st.integers(0, 1), max_size=1))
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    path = export(folder, name)
    format_of(path).amend(path, out := folder / f"new{path.suffix}", added, removed)
    kept = [row for position, row in enumerate(read_utterances(path)) if position not in removed]
    expected, back = (
        sorted((row.text, row.intent, [(s.type, s.start, s.end) for s in row.slots]) for row in rows)
        for rows in (kept + added, read_utterances(out))
    )
    assert back == expected


@pytest.mark.parametrize("name", EXPORTS)
def test_an_exports_synonyms_are_read_with_their_values(tmp_path, name):
    path = export(tmp_path, name)
    assert read_synonyms([path]) == read_synonyms([zipped(path)]) == {"swing": "jazz"}


def test_a_synonym_of_two_values_has_neither(save):
    blocks = "".join(
        f"- synonym: {v}\n  examples: |\n    - {t}\n    - it\n" for t, v in (("NYC", "New York"), ("LA", "L"))
    )
    assert read_synonyms([save("a.yml", f"nlu:\n{blocks}")]) == {"nyc": "New York", "la": "L"}


def test_empty_examples_are_counted_and_left_out(save, caplog):
    path = save("a.json", {"intents": [{"tag": "noanswer", "patterns": [""]}, {"tag": "greet", "patterns": ["hi"]}]})
    assert read_utterances(path) == [Utterance("hi", "greet")]
    assert "empty examples are left out: 1" in caplog.text


def test_luiss_first_schema_counts_tokens(save, seen):
    row = {"text": "fly to new york", "intent": "fly", "entities": [{"entity": "city", "startPos": 2, "endPos": 3}]}
    path = save("a.json", {"luis_schema_version": "1.3.0", "utterances": [row]})
    assert seen(path) == [("fly to new york", "fly", "city=new york")]
