"""Rasa's YAML: an example joins the end of its intent's block, and no other line is touched."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlusift.data.formats import Columns
from nlusift.data.formats.rasa_markup import marked_up, parse_example
from nlusift.data.formats.records import json_text, label_of
from nlusift.data.formats.text_file import Splice, TextFile
from nlusift.data.formats.yaml_tree import Node, quoted, read_tree
from nlusift.data.utterance import Utterance
from nlusift.merge.editors.edits import Edits

_ITEM = re.compile(r"\s*-(\s+|$)")


@dataclass(frozen=True)
class _Block:
    intent: str | None
    start: int
    end: int
    positions: list[int]
    """Those of its rows."""
    literal: bool
    """Whether its examples are lines under `examples: |`, and not a list."""
    metadata: dict[str, Any]


def edit_rasa(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    file = TextFile(source)
    file.write_spliced(_Editor(file, read_tree(source), edits).splices(), out)


class _Editor:
    def __init__(self, file: TextFile, root: Node, edits: Edits) -> None:
        self._file, self._lines, self._edits = file, file.lines, edits
        nlu = root.get("nlu")
        nodes = [node for node in (nlu.value or [] if nlu else []) if node.get("intent")]
        self._blocks = list(map(self._block, nodes))
        self._block_of = {position: block for block in self._blocks for position in block.positions}
        # A moved example keeps its marks as they were typed.
        self._typed = {
            (row.text, row.slots): self._lines[number - 1].strip()[1:].strip()
            for position, (number, row) in enumerate(edits.rows)
            if position in edits.removed and self._block_of[position].literal
        }

    def splices(self) -> Iterator[Splice]:
        edits, joined, new = self._edits, set(), []
        for intent, rows in edits.added_by_intent().items():
            own = [block for block in self._blocks if block.intent == intent and self._is_plain(block)]
            block = max(own, key=lambda block: len(block.positions), default=None)
            fitting = [row for row in rows if block and not (block.literal and _metadata(row, block))]
            if block and fitting:
                joined.add(block.start)
                start, end = self._span(block.positions[-1])
                yield end, end, self._examples(fitting, self._lines[start], block)
            new += [(intent, rest)] if (rest := [row for row in rows if row not in fitting]) else []
        for position, row in edits.changed.items():
            start, end = self._span(position)
            yield start, end, self._examples([row], self._lines[start], self._block_of[position])
        for block in self._blocks:
            if block.positions and edits.removed.issuperset(block.positions) and block.start not in joined:
                yield block.start, block.end + self._is_blank(block.end), ""
            else:
                yield from ((*self._span(position), "") for position in edits.removed.intersection(block.positions))
        if new:
            yield self._new_blocks(new)

    def _block(self, node: Node) -> _Block:
        first = node.line - 1
        start = next((line for line in range(first, -1, -1) if _ITEM.match(self._lines[line])), first)
        end = self._end(start)
        examples, metadata = node.value.get("examples"), node.value.get("metadata")
        positions = [position for position, (number, _) in enumerate(self._edits.rows) if start < number <= end]
        shared = metadata.typed() if metadata else None
        literal = examples is not None and examples.style == "|"
        intent = label_of(node.value["intent"].value)
        return _Block(intent, start, end, positions, literal, shared if isinstance(shared, dict) else {})

    def _end(self, start: int) -> int:
        """The end of the list item that starts on a line. A comment inside it may stand at any margin."""
        end, margin = start + 1, _margin(self._lines[start])
        for line in range(start + 1, len(self._lines)):
            text = self._lines[line]
            if text.strip() and _margin(text) > margin:
                end = line + 1
            elif text.strip() and not text.lstrip().startswith("#"):
                break
        return end

    def _is_blank(self, line: int) -> bool:
        return 0 <= line < len(self._lines) and not self._lines[line].strip()

    def _is_plain(self, block: _Block) -> bool:
        """Whether a block has examples, each starting a line of its own."""
        starts = [self._edits.rows[position][0] - 1 for position in block.positions]
        items = (start > block.start and _ITEM.match(self._lines[start]) for start in starts)
        return bool(starts) and (block.literal or all(items))

    def _span(self, position: int) -> tuple[int, int]:
        start, block = self._edits.rows[position][0] - 1, self._block_of[position]
        if not block.literal and not (start > block.start and _ITEM.match(self._lines[start])):
            raise ValueError(f"the examples on line {start + 1} need a line each. Write them under `examples: |`.")
        return start, start + 1 if block.literal else self._end(start)

    def _examples(self, rows: Sequence[Utterance], like: str, block: _Block) -> str:
        margin, lines = " " * _margin(like), []
        for row in rows:
            example = self._typed.get((row.text, row.slots)) or " ".join(marked_up(row).strip().splitlines())
            if len(parse_example(example)[1]) > len(row.slots):
                raise ValueError("Rasa would read its brackets as an entity.")
            if block.literal:
                lines.append(f"{margin}- {example}")
                continue
            lines += [f"{margin}- text: |", f"{margin}    {example}"]
            if metadata := _metadata(row, block):
                lines.append(f"{margin}  metadata:")
                lines += [f"{margin}    {_scalar(name)}: {_scalar(value)}" for name, value in metadata.items()]
        return self._file.ended(lines)

    def _new_blocks(self, new: Sequence[tuple[str, list[Utterance]]]) -> Splice:
        """Blocks after the last intent's, indented and spaced as it is."""
        if self._blocks:
            last = self._blocks[-1]
            at, margin = last.end, _margin(self._lines[last.start])
            spaced = self._is_blank(last.start - 1) and len(self._blocks) > 1
        else:
            at = next((n for n, line in enumerate(self._lines, 1) if re.fullmatch(r"nlu:\s*(#.*\s*)?", line)), 0)
            margin, spaced = next((_margin(line) for line in self._lines[at:] if _ITEM.match(line)), 0), False
            if not at:
                raise ValueError("it needs a line `nlu:`, with nothing after it.")
        literals = [block for block in self._blocks if block.literal and block.positions]
        like = self._lines[self._span(literals[-1].positions[0])[0]] if literals else " " * (margin + 4)
        text = ""
        for intent, rows in new:
            literal = not any(row.extra or row.domain for row in rows)
            head = [f"- intent: {_scalar(intent)}", "  examples: |" if literal else "  examples:"]
            text += self._file.ended(([""] if spaced else []) + [" " * margin + line for line in head])
            text += self._examples(rows, like, _Block(intent, at, at, [], literal, {}))
        return at, at, text


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _metadata(row: Utterance, block: _Block) -> dict[str, Any]:
    """The fields of a row that its block does not give it."""
    fields = {**({"domain": row.domain} if row.domain else {}), **row.extra}
    return {name: value for name, value in fields.items() if block.metadata.get(name) != value}


def _scalar(value: Any) -> str:
    """JSON is YAML too, and is needed only where a bare word would be misread."""
    bare = type(quoted(value)) is str and value.lower() not in ("true", "false", "null") and " #" not in value
    return str(value) if bare else json.dumps(json.loads(json_text(value)), ensure_ascii=False)
