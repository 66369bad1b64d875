"""Rasa's YAML training data. An example's `metadata` holds the domain and the fields that pass through."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from nlusift.data.formats.base import Format, Located, broken, reject
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.marks import RAW_INTENT
from nlusift.data.formats.rasa_markup import marked_up, parse_example
from nlusift.data.formats.records import OUR_COLUMNS, json_text, record_of, utterance_of
from nlusift.data.formats.streams import document
from nlusift.data.formats.yaml_tree import Node, quoted, read_tree
from nlusift.data.labels import OUT_OF_SCOPE
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_NOT_UTTERANCES = ("synonym", "regex", "lookup")


class Rasa(Format):
    name = "Rasa YAML"
    suffixes = (".yml", ".yaml")
    one_project = True

    def holds_utterances(self, path: Path) -> bool:
        """A project's stories, rules, domain and settings are YAML too."""
        return bool(re.search(r"""^\s*["']?nlu["']?\s*:\s*(#.*\s*)*[-\[]""", document(path), re.MULTILINE))

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        for block in _blocks(read_tree(path), path):
            if (intent := block.get("intent")) is None:
                if not any(block.get(kind) for kind in _NOT_UTTERANCES):
                    raise broken(path, block.line, "expected `- intent: NAME`, or a synonym, regex or lookup.")
                continue
            for line, example, metadata in _examples(block, path):
                try:
                    text, slots = parse_example(example)
                    fields = _fields(block.get("metadata")) | _fields(metadata)
                    labels = {"text": text, "intent": intent.value, "slots": slots or None}
                    others = {f"other_{name}" if name in labels else name: value for name, value in fields.items()}
                    yield line, utterance_of(others | labels, OUR_COLUMNS)
                except ValueError as error:
                    reject(path, line, error)

    def synonyms(self, path: Path) -> Iterator[tuple[str, str]]:
        for block in _blocks(read_tree(path), path) if "synonym" in document(path) else ():
            if (value := block.get("synonym")) and (examples := block.get("examples")):
                lines = examples.value.split("\n") if isinstance(examples.value, str) else examples.typed()
                texts = (str(line).strip().removeprefix("-").strip() for line in lines)
                yield from ((text, str(value.value)) for text in texts if text and not text.startswith("#"))

    def unread(self, path: Path) -> list[str]:
        root = read_tree(path)
        counts = collections.Counter(
            kind for block in _blocks(root, path) for kind in _NOT_UTTERANCES if block.get(kind)
        )
        sections = [f'the section "{name}"' for name in root.value if name not in ("nlu", "version")]
        return [f"{count} {kind} block{'s' if count > 1 else ''}" for kind, count in counts.items()] + sections

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        """Rasa joins the blocks of one intent, so a block for each run of rows keeps their order."""
        from ruamel.yaml import YAML
        from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

        rows = [_with_rasa_intent(row) for row in rows]
        for number, row in enumerate(rows, 1):
            if not row.intent or not row.text.strip():
                raise ValueError(f"row {number} has no {'text' if row.intent else 'intent'}.")
        blocks = []
        for intent, group in itertools.groupby(rows, key=lambda row: row.intent):
            pairs = [(marked_up(row), _metadata(row)) for row in group]
            if any(metadata or not text.isprintable() or text != text.strip() for text, metadata in pairs):
                examples: Any = [
                    {"text": DoubleQuotedScalarString(text)} | ({"metadata": quoted(metadata)} if metadata else {})
                    for text, metadata in pairs
                ]
            else:
                examples = LiteralScalarString("".join(f"- {text}\n" for text, _ in pairs))
            blocks.append({"intent": quoted(intent), "examples": examples})
        yaml = YAML()
        yaml.width = 1 << 30
        yaml.dump({"version": quoted("3.1"), "nlu": blocks}, path)


FORMAT = Rasa()


def _with_rasa_intent(row: Utterance) -> Utterance:
    """Rasa has no example without an intent, but it has names for "none" and for "not understood"."""
    if row.intent is None and row.extra.get(RAW_INTENT) == "nlu_fallback":
        return replace(row, intent="nlu_fallback", extra={k: v for k, v in row.extra.items() if k != RAW_INTENT})
    return replace(row, intent=OUT_OF_SCOPE) if row.intent is None and row.no_intent else row


def _blocks(root: Node, path: Path) -> list[Node]:
    if (nlu := root.get("nlu")) is None:
        raise UserError(f"{path} has no nlu: section, so it is not Rasa NLU data. Name the file with the examples.")
    if not isinstance(nlu.value or [], list):
        raise broken(path, nlu.line, "nlu: should hold a list of `- intent: NAME` blocks.")
    return list(nlu.value or [])


def _examples(block: Node, path: Path) -> Iterator[tuple[int, str, Node | None]]:
    """Each example's line, marked-up text and metadata."""
    examples = block.get("examples")
    if examples is None or isinstance(examples.value, dict):
        raise broken(
            path, block.line, "this intent has no list of examples. Add `examples: |` and a `- text` line each."
        )
    if isinstance(examples.value, str):
        if examples.style == ">":
            raise broken(path, examples.line, "`>` joins the examples into one line. Write `examples: |`.")
        for line, example in enumerate(examples.value.split("\n"), examples.line + (examples.style == "|")):
            if (example := example.strip()) and not example.startswith("#"):
                if not example.startswith("-"):
                    raise broken(path, line, f'"{example[:40]}" does not start with "- ". Each example needs one.')
                yield line, example[1:].strip(), None
        return
    for item in examples.value:
        text = item.get("text") or item
        if not isinstance(text.value, str):
            raise broken(
                path, item.line, "an example should be text, or `- text: ...`. Write `examples: |` above them."
            )
        yield item.line, text.value if text.style == '"' else text.value.strip(), item.get("metadata")


def _fields(metadata: Node | None) -> dict[str, Any]:
    value = metadata.typed() if metadata else None
    return value if isinstance(value, dict) else {} if value is None else {"metadata": value}


def _metadata(row: Utterance) -> dict[str, Any]:
    fields = {name: value for name, value in record_of(row).items() if name not in ("text", "intent", "slots")}
    return dict(from_json(json_text(fields)))
