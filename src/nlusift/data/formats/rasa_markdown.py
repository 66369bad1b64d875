"""Rasa 1's Markdown training data: `## intent:NAME`, and a list of examples under it."""

import collections
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from nlusift.data.formats.base import Format, Located, reject
from nlusift.data.formats.columns import USUAL, Columns
from nlusift.data.formats.rasa_markup import marked_up, parse_example
from nlusift.data.formats.records import OUR_COLUMNS, utterance_of
from nlusift.data.formats.streams import document, one_line
from nlusift.data.formats.text_file import TextFile
from nlusift.data.labels import OUT_OF_SCOPE
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SECTION = re.compile(r"\s*##\s*(intent|synonym|regex|lookup)\s*:(.*)", re.IGNORECASE)
_ITEM = re.compile(r"\s*[-*+]\s*(\S.*)")


class RasaMarkdown(Format):
    name = "Rasa Markdown"
    suffixes = (".md", ".markdown")
    one_project = True

    def holds_utterances(self, path: Path) -> bool:
        """Stories and a project's README are Markdown too, and the latter may quote training data."""
        text = document(path)
        return "```" not in text and any(kind in ("intent", "synonym") for _, kind, _, _ in _lines(text))

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        found = list(_lines(document(path)))
        if not found:
            raise UserError(
                f"{path} has no `## intent:NAME` heading, so it is not Rasa NLU data. Name the file with the examples."
            )
        for number, kind, intent, example in found:
            try:
                if kind == "intent" and example:
                    text, slots = parse_example(example)
                    yield number, utterance_of({"text": text, "intent": intent, "slots": slots or None}, OUR_COLUMNS)
            except ValueError as error:
                reject(path, number, error)

    def synonyms(self, path: Path) -> list[tuple[str, str]]:
        return [(text, value) for _, kind, value, text in _lines(document(path)) if kind == "synonym" and text]

    def unread(self, path: Path) -> list[str]:
        kinds = collections.Counter(kind for _, kind, _, example in _lines(document(path)) if not example)
        return [f"{count} {kind} block{'s' if count > 1 else ''}" for kind, count in kinds.items() if kind != "intent"]

    def amend(
        self, source: Path, out: Path, added: Sequence[Utterance], removed: Collection[int], columns: Columns = USUAL
    ) -> None:
        file, numbers = TextFile(source), [number for number, _ in self.read(source, columns)]
        splices = [(numbers[position] - 1, numbers[position], "") for position in removed]
        ends = {intent: number for number, kind, intent, _ in _lines(document(source)) if kind == "intent"}
        items: dict[str, list[str]] = {}
        for row in sorted(added, key=lambda row: row.intent not in ends):
            intent = row.intent or OUT_OF_SCOPE
            heading = [] if intent in ends else ["", f"## intent:{intent}"]
            items.setdefault(intent, heading).append(f"- {one_line(marked_up(row))}")
        for intent, lines in items.items():
            end = ends.get(intent, len(file.lines))
            splices.append((end, end, file.ended(lines)))
        file.write_spliced(splices, out)


FORMAT = RasaMarkdown()


def _lines(text: str) -> Iterator[tuple[int, str, str, str | None]]:
    """The line, the section's kind and name, and the example, for each heading (no example) and each item."""
    section = None
    for number, line in enumerate(_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n"), 1):
        if heading := _SECTION.fullmatch(line):
            section = heading[1].lower(), heading[2].strip()
            yield number, *section, None
        elif line.lstrip().startswith("##"):  # a story, or a response
            section = None
        elif section and (item := _ITEM.fullmatch(line)):
            yield number, *section, item[1].strip()
