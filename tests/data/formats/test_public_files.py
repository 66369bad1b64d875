"""Real files by other tools. What each should give is worked out here from the file, without the readers."""

import gzip
import json
import re

import pytest
import yaml

from nlusift.data.formats import read_utterances, write_utterances

pytestmark = pytest.mark.real_data


def labels(rows):
    return [(row.intent, [(slot.type, row.value(slot)) for slot in row.slots]) for row in rows]


def test_the_rasa_demo(real_data):
    path = real_data / "formats/rasa/financial-demo.nlu.yml"
    marks = re.compile(r'\[(.+?)\](?:\((.+?)\)|\{"entity": "(.+?)".*?\})')
    expected = [
        (block["intent"], [(short or long, value) for value, short, long in marks.findall(line)])
        for block in yaml.safe_load(path.read_bytes())["nlu"]
        if "intent" in block
        for line in block["examples"].strip().splitlines()
    ]
    assert labels(read_utterances(path)) == expected


@pytest.mark.parametrize(("folder", "size"), [("snips_benchmark", 700), ("snips_nlu", 21)])
def test_both_snips_layouts(real_data, folder, size):
    expected, texts = [], []
    for path in sorted((real_data / "formats" / folder).glob("*.json")):
        content = json.loads(path.read_bytes())
        for intent, items in content.get("intents", content).items():
            for item in items["utterances"] if "intents" in content else items:
                texts.append("".join(chunk["text"] for chunk in item["data"]))
                slots = [(c.get("slot_name", c["entity"]), c["text"].strip()) for c in item["data"] if "entity" in c]
                expected.append((intent, slots))
    rows = read_utterances(real_data / "formats" / folder)
    assert (len(rows), labels(rows), [row.text for row in rows]) == (size, expected, texts)


def test_xsid_has_the_slots_of_its_tags(real_data):
    path = real_data / "formats/xsid/en.valid.conll"
    expected = []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        slots = []
        for token, tag in re.findall(r"(?m)^\d+\t(.+)\t.+\t([BI]-.+)$", block):
            slots.append((tag[2:], token if tag[0] == "B" else slots.pop()[1] + token))
        expected.append((re.search("# intent = (.*)", block)[1], slots))
    found = labels(read_utterances(path))
    assert len(found) == 300
    assert [(intent, [(kind, value.replace(" ", "")) for kind, value in slots]) for intent, slots in found] == expected


def test_massive_slots_are_the_bracketed_values(real_data):
    path = real_data / "massive/en-US.jsonl.gz"
    lines = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    expected = [(line["intent"], re.findall(r"\[(\w+) : (.+?)\]", line["annot_utt"])) for line in lines]
    assert labels(read_utterances(path)) == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.tsv", "a.parquet", "a.yml", "a.conll", "folder"])
def test_every_public_file_survives_every_format(real_data, tmp_path, name):
    rows = read_utterances(real_data / "formats")
    lost = write_utterances(rows, tmp_path / name)
    back = read_utterances(tmp_path / name)
    if name in ("a.conll", "folder"):  # tags hold neither a line break nor a slot's value
        assert labels(back) == labels(rows)
        assert lost
        assert all(re.search("spacing is changed|slots lose their|slots_comment is lost", loss) for loss in lost)
    else:
        assert (back, lost) == (rows, [])
