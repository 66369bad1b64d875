"""The diff of a merge is the answers and nothing else, in every format."""

import codecs
import gzip
import json
import tempfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlusift import api
from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

pytestmark = pytest.mark.usefixtures("workspace")

ADD = {"text": "play café jazz", "intent": "music", "slots": [{"type": "genre", "start": 10, "end": 14}]}
RELABEL = {"text": "stop", "intent": "music"}
REMOVE = {"text": "bye", "intent": "remove"}

# In each diff, a line is there before (-), after (+) or both.
DIFFS = {
    "comments.yml": """\
 version: "3.1"
 # Ours.
 nlu:
   - intent: music   # busy
     examples: |
       - play [rock](genre:Rock)\x20
+      - stop
+      - play café [jazz](genre)

   # Short ones.
   - intent: chat
     examples: |
       - hi
-      - stop
-      - bye

   - synonym: Rock
     examples: |
       - rock
""",
    "listed.yml": """\
 nlu:
 - intent: music
   examples:
   - text: |
       play [rock](genre)
+  - text: |
+      stop
+    metadata:
+      by: "a: b"
+  - text: |
+      play café [jazz](genre)
-- intent: chat
-  examples:
-  - text: stop
-    metadata:
-      by: "a: b"
-  - text: bye
 - regex: zip
   examples: |
     - \\d{5}
""",
    "nlu.md": """\
 <!-- Ours. -->
 ## intent:music
 - play [rock](genre)
+- stop
+- play café [jazz](genre)

 ## intent:chat
 - hi
-- stop
-- bye
""",
    "semicolons.csv": """\
 Our data;;

 id;Utterance;Label
 1;play [rock](genre);music
+;play café [jazz](genre);music
-2;"stop";chat
+2;"stop";music
 3;"two
 lines; here";chat
-4;bye;chat
""",
    "quoted.csv": """\
 "text","intent","slots"
 "hi","chat","O"
 "play rock","music","O B-genre"
-"stop","chat","O"
+"stop","music","O"
-"bye","chat","O"
+"play café jazz","music","O O B-genre"
""",
    "bare.tsv": """\
 text\tintent\tannot_utt
 "play rock\tmusic\t"play [genre : rock]
+play café jazz\tmusic\tplay café [genre : jazz]
-stop\tchat\tstop
+stop\tmusic\tstop
-bye\tchat\tbye
""",
    "compact.jsonl": """\
 {"label":"music","text":"play rock","entities":[{"start":5,"end":9,"value":"rock","entity":"genre"}],"w":1.50}
+{"label":"music","text":"play café jazz","entities":[{"start":10,"end":14,"value":"jazz","entity":"genre"}]}

-{"label":"chat","text":"stop","w":1.50}
+{"label":"music","text":"stop","w":1.50}
-{"label":"chat","text":"bye"}
""",
    "rasa.json": """\
 {"rasa_nlu_data": {
     "common_examples": [
         {"text": "caf\\u00e9", "intent": "music", "entities": []},
+        {"text": "play caf\\u00e9 jazz", "intent": "music", "entities": [{"type": "genre", "start": 10, "end": 14}]},
-        {"text": "stop", "intent": "chat", "entities": []},
+        {"text": "stop", "intent": "music", "entities": []}
-        {"text": "bye", "intent": "chat", "entities": []}
     ],
     "entity_synonyms": [ ]
 }}
""",
    "snips.json": """\
 {"language": "en", "entities": {}, "intents": {
   "music": {"utterances": [
-    {"data": [{"text": "rock", "entity": "style", "slot_name": "genre"}]}
+    {"data": [{"text": "rock", "entity": "style", "slot_name": "genre"}]},
+    {"data": [{"text": "stop"}]},
+    {"data": [{"text": "play café "}, {"text": "jazz", "entity": "style", "slot_name": "genre"}]}
   ]},
   "chat": {"utterances": [
-    {"data": [{"text": "stop"}]},
-    {"data": [{"text": "bye"}]},
     {"data": [{"text": "hi"}]}
   ]}
 }}
""",
    "intent_lines.txt": """\
 rock B-genre
 music

+play O
+café O
+jazz B-genre
+music
+
-bye O
-chat
-
 stop O
-chat
+music
""",
    "two.conll": """\
 # id: 1
 # intent: music
 rock B-genre

+# intent: music
+play O
+café O
+jazz B-genre
+
-# intent: chat
-bye O
-
 # id: 3
-# intent: chat
+# intent: music
 stop O
""",
}
SAVED = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "unended": lambda text: text.removesuffix("\n").encode(),
    "utf-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


def sides(diff):
    lines = diff.splitlines()
    return ("".join(line[1:] + "\n" for line in lines if line[:1] != other) for other in "+-")


def merge(train, *answers, **settings):
    Path("answers.jsonl").write_text("".join(json.dumps(answer) + "\n" for answer in answers))
    return api.merge(train=train, answers="answers.jsonl", **settings or {"in_place": True})


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", DIFFS)
def test_the_diff_is_the_answers_and_a_second_merge_has_none(name, saved):
    before, after = map(SAVED[saved], sides(DIFFS[name]))
    Path(name).write_bytes(before)
    for _ in range(2):
        assert merge(name, ADD, RELABEL, REMOVE).held == []
        assert Path(name).read_bytes() == after


def test_a_legacy_encoding_stays_and_refuses_only_what_it_cannot_hold():
    before = "text;intent\r\nmerci beaucoup, à bientôt, ça a été très agréable;chat\r\n"
    Path("train.csv").write_bytes(before.encode("cp1252"))
    merged = merge("train.csv", *({"text": text, "intent": "chat"} for text in ("déjà", "😀", "=1+1")))
    assert Path("train.csv").read_bytes() == (before + "déjà;chat\r\n'=1+1;chat\r\n").encode("cp1252")
    assert len(merged.held) == 1 and "Save it as UTF-8" in merged.held[0]


def test_a_text_that_tags_must_split_is_added_once_and_one_spaced_otherwise_is_new():
    write_utterances([Utterance("thank you", "chat")], Path("train"))
    inside = {"text": "at 3pm", "intent": "chat", "slots": [{"type": "hour", "start": 3, "end": 4}]}
    for _ in range(2):
        merge("train", inside, {"text": "thankyou", "intent": "chat"})
        assert Path("train/seq.in").read_text() == "thank you\nat 3 pm\nthankyou\n"


def test_a_packed_file_stays_packed():
    Path("train.csv.gz").write_bytes(gzip.compress(b"text,intent\nstop,chat\nrock,music\n"))
    assert merge("train.csv.gz", RELABEL, ADD).slots_lost == 1
    after = "text,intent\nstop,music\nrock,music\nplay café jazz,music\n"
    assert gzip.decompress(Path("train.csv.gz").read_bytes()).decode() == after


def test_a_rasa_project_is_copied_whole_and_each_row_joins_its_intents_file():
    files = {
        "config.yml": "pipeline: []\n",
        "domain.yml": "intents: [chat]\n",
        "data/rules.yml": "rules: []\n",
        "data/nlu/chat.yml": "nlu:\n- intent: chat\n  examples: |\n    - stop\n    - hi\n"
        "- intent: 'no'\n  examples: |\n    - nah\n",
        "data/nlu/music.yml": "nlu:\n- intent: music\n  examples: |\n    - rock\n"
        "- lookup: genre\n  examples: |\n    - pop\n",
        "tests/nlu.yml": "nlu:\n- intent: chat\n  examples: |\n    - stop\n",
    }
    for name, text in files.items():
        Path("bot", name).parent.mkdir(parents=True, exist_ok=True)
        Path("bot", name).write_text(text)
    answers = RELABEL, {"text": "two\nlines", "intent": "on"}, {"text": "see [this](link)", "intent": "chat"}
    for _ in range(2):
        assert len(merge("bot", *answers, out="copy").held) == 1
    assert {name: Path("bot", name).read_text() for name in files} == files
    files["data/nlu/music.yml"] = files["data/nlu/music.yml"].replace("rock\n", "rock\n    - stop\n")
    files["data/nlu/chat.yml"] = files["data/nlu/chat.yml"].replace("    - stop\n", "")
    files["data/nlu/chat.yml"] += '- intent: "on"\n  examples: |\n    - two lines\n'
    assert {path.relative_to("copy").as_posix(): path.read_text() for path in Path("copy").rglob("*.*")} == files
    with pytest.raises(UserError, match="exists and would be replaced"):
        merge("bot", ADD, out="copy")


def test_a_workbook_keeps_its_other_sheets_and_runs_no_answer():
    book = openpyxl.Workbook()
    for row in [("text", "intent"), ("hi", "chat"), ("stop", None), ("bye", None), ("rock", "music")]:
        book.active.append(row)
    book.active.merge_cells("B2:B4")
    book.create_sheet("notes")["A1"] = "=1+1"
    book.save("train.xlsx")
    merge("train.xlsx", ADD, RELABEL, REMOVE, {"text": "=A1", "intent": "chat"})
    data, notes = openpyxl.load_workbook("train.xlsx").worksheets
    assert list(data.values)[1:] == [
        *(("hi", "chat"), ("stop", "music"), (None, None), ("rock", "music")),
        *(("play café [jazz](genre)", "music"), ("=A1", "chat")),
    ]
    assert (data["A7"].data_type, notes["A1"].value) == ("s", "=1+1")


def test_parquet_keeps_its_types_and_numbered_classes():
    pl.DataFrame(
        {"text": ["a", "b"], "label": [0, 1], "id": [7, 8]}, schema_overrides={"label": pl.Int8}
    ).write_parquet("t.pq")
    merged = merge("t.pq", *({"text": text, "intent": intent} for text, intent in ("a1", "c0", ("d", "named"))))
    assert pl.read_parquet("t.pq").rows() == [("a", 1, 7), ("c", 0, None), ("b", 1, 8)]
    assert (pl.read_parquet("t.pq").schema["label"], len(merged.held)) == (pl.Int8, 1)


def test_a_file_keeps_its_link_and_its_permissions():
    Path("real.csv").write_text("text,intent\nstop,chat\n")
    Path("real.csv").chmod(0o600)
    Path("link.csv").symlink_to("real.csv")
    merge("link.csv", RELABEL)
    assert (Path("real.csv").read_text(), Path("real.csv").stat().st_mode & 0o777) == (
        "text,intent\nstop,music\n",
        0o600,
    )


@pytest.mark.parametrize("suffix", [".yml", ".csv", ".tsv", ".jsonl", ".json", ".conll", "", ".parquet", ".xlsx"])
@settings(max_examples=8)
@given(st.lists(st.text("ab é😀\"',;:#-=[](){}\\\t\n", min_size=1), max_size=6))
def test_any_text_is_merged_or_reported_and_no_other_row_changes(suffix, texts):
    train = [Utterance("play rock", "music", slots=(Slot("genre", 5, 9),)), Utterance("hi", "chat")]
    answers = [{"text": f"{text} {number}", "intent": "music"} for number, text in enumerate(texts)]
    path = Path(tempfile.mkdtemp(dir="."), f"train{suffix}")
    write_utterances(train, path)
    held = merge(path, ADD, *answers).held
    rows = read_utterances(path)
    assert len(rows) + len(held) == 3 + len(texts)
    assert [row for row in rows if row.text in ("play rock", "hi")] == train
    assert [[row.value(slot) for slot in row.slots] for row in rows if row.slots] == [["rock"], ["jazz"]]
    assert merge(path, ADD, *answers).added == 0
    assert read_utterances(path) == rows


@pytest.mark.real_data
def test_a_hundred_answers_are_a_hundred_lines_of_a_real_project(real_data):
    source = real_data / "formats/rasa/financial-demo.nlu.yml"
    intents = sorted({row.intent for row in read_utterances(source)})
    merge(source, *({"text": f"answer {n}", "intent": intents[n % len(intents)]} for n in range(100)), out="nlu.yml")
    lines = Path("nlu.yml").read_bytes().splitlines(keepends=True)
    assert b"".join(line for line in lines if not line.startswith(b"    - answer ")) == source.read_bytes()
    assert len(lines) == len(source.read_bytes().splitlines()) + 100
