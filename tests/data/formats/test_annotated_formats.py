import json

import pytest

from nlusift.data.formats import read_utterances, write_utterances
from nlusift.data.utterance import Slot, Utterance
from nlusift.errors import UserError

RASA = """\
version: "3.1"
nlu:
- intent: yes
  examples: |
    - call [Ann](name)'s office
    - fly to [NYC]{"entity": "city", "role": "to", "value": "New York"} [now](time:today)
    - see [1] and [Oslo][{"entity": "city"}, {"entity": "team"}]
- synonym: New York
  examples: |
    - NYC
- intent: 007
  metadata: {source: chat}
  examples:
  - text: |
      null
    metadata: {id: 007, votes: 2}
"""
RASA_ROWS = [
    Utterance("call Ann's office", "yes", slots=(Slot("name", 5, 8),)),
    Utterance(
        "fly to NYC now",
        "yes",
        slots=(Slot("city", 7, 10, {"role": "to", "value": "New York"}), Slot("time", 11, 14, {"value": "today"})),
    ),
    Utterance("see [1] and Oslo", "yes", slots=(Slot("city", 12, 16), Slot("team", 12, 16))),
    Utterance("null", "007", extra={"source": "chat", "id": "007", "votes": 2}),
]
JAZZ = Utterance("play jazz!", "Play", slots=(Slot("genre", 5, 9),))
CHUNKS = {"data": [{"text": "play "}, {"text": "jazz", "entity": "genre"}, {"text": "!"}]}
RECORD = {"text": "play jazz!", "intent": "Play", "entities": [{"entity": "genre", "start": 5, "end": 9}]}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_rasa_entities_are_read_in_every_syntax(tmp_path, encoding, newline):
    (tmp_path / "nlu.yml").write_text(RASA, encoding, newline=newline)
    assert read_utterances(tmp_path / "nlu.yml") == RASA_ROWS


def test_rasa_is_written_in_its_usual_shape(tmp_path):
    assert write_utterances(RASA_ROWS[:3], tmp_path / "nlu.yml") == []
    assert (tmp_path / "nlu.yml").read_text().splitlines()[2:5] == [
        '- intent: "yes"',
        "  examples: |",
        "    - call [Ann](name)'s office",
    ]


def test_a_rasa_project_gives_the_examples_of_all_its_files_and_nothing_else(tmp_path):
    (tmp_path / "data/nlu").mkdir(parents=True)
    (tmp_path / "data/nlu/a.yml").write_text(RASA)
    (tmp_path / "data/nlu/b.yaml").write_text("nlu:\n# greetings\n- intent: no\n  examples: |\n    - NA\n")
    (tmp_path / "data/stories.yml").write_text("stories:\n- story: a\n  steps:\n  - intent: no\n")
    (tmp_path / "intent_errors.json").write_text('[{"text": "held out", "intent": "no"}]')
    (tmp_path / "config.yml").write_text("language: en\n")
    (tmp_path / "data/endpoints.yml").write_text("nlu:\n  url: elsewhere\n")
    (tmp_path / "data/cities.txt").write_text("Oslo\n")
    assert read_utterances(tmp_path) == [*RASA_ROWS, Utterance("NA", "no")]


@pytest.mark.parametrize(
    "content",
    [
        {"Play": [CHUNKS]},
        {"intents": {"Play": {"utterances": [CHUNKS]}}, "entities": {}, "language": "en"},
        {"rasa_nlu_data": {"common_examples": [RECORD]}},
        [RECORD],
        RECORD,
    ],
)
def test_each_json_layout_is_recognised(tmp_path, content):
    (tmp_path / "a.json").write_text(json.dumps(content, indent=1))
    assert read_utterances(tmp_path / "a.json") == [JAZZ]


def test_json_lines_may_end_in_json(tmp_path):
    (tmp_path / "a.json").write_text(f"{json.dumps(RECORD)}\n" * 2)
    assert read_utterances(tmp_path / "a.json") == [JAZZ, JAZZ]


def test_a_snips_slot_has_its_slot_name_as_type(tmp_path):
    chunks = [{"text": "two ", "entity": "snips/number", "slot_name": "cups"}, {"text": "teas"}]
    (tmp_path / "a.json").write_text(json.dumps({"intents": {"Tea": {"utterances": [{"data": chunks}]}}}))
    assert read_utterances(tmp_path / "a.json")[0].slots == (Slot("cups", 0, 3, {"entity_type": "snips/number"}),)


def test_conll_keeps_the_commented_text_and_reads_bare_columns_too(tmp_path):
    (tmp_path / "a.conll").write_text(
        "# made by hand\n\n# id = 4\n# text = play jazz!\n# intent = Play\n1\tplay\tPlay\tO\n2\tjazz\tPlay\tB-genre\n"
        "3\t!\tPlay\tO\n\n\n# intent: ask help\n# O\n7 I-from-city\n#tag I-from-city\n"
    )
    assert read_utterances(tmp_path / "a.conll") == [
        Utterance(JAZZ.text, "Play", slots=JAZZ.slots, extra={"id": "4"}),
        Utterance("# 7 #tag", "ask help", slots=(Slot("from-city", 2, 8),)),
    ]


@pytest.mark.parametrize("named", ["", "seq.in"])
def test_a_seq_folder_keeps_its_spacing_and_lets_a_span_start_with_i(tmp_path, named):
    (tmp_path / "seq.in").write_bytes(b"\xef\xbb\xbffrom  new york \r\n\r\nNA\r\n")
    (tmp_path / "seq.out").write_text("O I-from-city I-from-city\n\nO\n\n")
    (tmp_path / "label").write_text("a#b\n\n007")
    assert read_utterances(tmp_path / named) == [
        Utterance("from  new york ", "a#b", slots=(Slot("from-city", 6, 14),)),
        Utterance("NA", "007"),
    ]


def test_a_hub_dataset_has_its_classes_by_name(tmp_path, monkeypatch):
    """`datasets` takes a local folder of the dataset's name in place of the Hub, so this needs no network."""
    import datasets

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    features = datasets.Features(
        utterance=datasets.Value("string"),
        label=datasets.ClassLabel(names=["Stop", "Play"]),
        slots=datasets.List(datasets.ClassLabel(names=["O", "B-genre"])),
    )
    (tmp_path / "team/bot").mkdir(parents=True)
    for split, row in {"train": ("play jazz", 1, [0, 1]), "test": ("halt", -1, [0])}.items():
        columns = {name: [value] for name, value in zip(features, row, strict=True)}
        datasets.Dataset.from_dict(columns, features).to_parquet(tmp_path / f"team/bot/{split}.parquet")

    assert read_utterances("hf:team/bot") == [Utterance("play jazz", "Play", slots=JAZZ.slots)]
    assert read_utterances("hf:team/bot:test", labelled=False) == [Utterance("halt")]
    with pytest.raises(UserError, match=r"hf:team/bot:dev could not be loaded.*train"):
        read_utterances("hf:team/bot:dev")
    with pytest.raises(UserError, match="hf:OWNER/NAME"):
        read_utterances("hf:bot")
