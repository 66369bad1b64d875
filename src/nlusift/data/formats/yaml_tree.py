"""A YAML file as a tree that knows its lines, and in which `yes`, `007` and `null` stay the text that was typed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlusift.data.formats.base import broken
from nlusift.data.formats.streams import MAX_NESTING, TOO_DEEP, document

MAX_ALIASED = 200_000
"""How many values aliases may repeat in all: a few lines of them can stand for billions."""

_TYPES: dict[str, Any] = {
    "int": int,
    "float": float,
    "bool": lambda text: text.lower() == "true",
    "null": lambda text: None,
}


@dataclass(frozen=True, slots=True)
class Node:
    value: Any
    """Text, a list of nodes, or a dict of them."""
    line: int
    style: str | None = None
    """How text was written: `|`, `>`, a quotation mark, or None."""
    tag: str = "str"

    def get(self, key: str) -> "Node | None":
        return self.value.get(key) if isinstance(self.value, dict) else None

    def typed(self) -> Any:
        """The value as JSON would have it. A number that would not be written back the same stays text."""
        if isinstance(self.value, dict):
            return {key: node.typed() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.typed() for node in self.value]
        try:
            value = _TYPES.get(self.tag, str)(self.value)
        except ValueError:
            return self.value
        return self.value if self.tag in ("int", "float") and str(value) != self.value else value


def quoted(value: Any) -> Any:
    """A value to be written, with quotes round any text that a reader of YAML 1.1 might take for something else."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, dict):
        return {quoted(key): quoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [quoted(inner) for inner in value]
    if isinstance(value, str) and not re.fullmatch(r"(?i)(?!(y|n|yes|no|on|off)$)[a-z][\w/#+ -]*", value):
        return DoubleQuotedScalarString(value)
    return value


def read_tree(path: Path) -> Node:
    from ruamel.yaml import YAML, MappingNode, ScalarNode
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    seen: set[int] = set()
    aliased = 0

    def convert(node: Any, depth: int) -> Node:
        nonlocal aliased
        line = node.start_mark.line + 1
        aliased += id(node) in seen
        seen.add(id(node))
        if depth > MAX_NESTING:
            raise broken(path, line, TOO_DEEP)
        if aliased > MAX_ALIASED:
            raise broken(path, line, f"aliases repeat more than the limit of {MAX_ALIASED:,} values. Write them out.")
        if isinstance(node, ScalarNode):
            return Node(node.value, line, node.style, str(node.tag).rpartition(":")[2])
        if not isinstance(node, MappingNode):
            return Node([convert(item, depth + 1) for item in node.value], line)
        children = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode) or key.value in children:
                raise broken(
                    path, key.start_mark.line + 1, "this key is given twice, or is not text. Check the dashes."
                )
            children[key.value] = convert(value, depth + 1)
        return Node(children, line)

    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_NESTING
    text = document(path)
    try:
        root = yaml.compose(text)
    except MarkedYAMLError as error:
        cause = TOO_DEEP if "depth" in str(error.problem) else f"not valid YAML ({error.problem}). Fix it."
        raise broken(path, (error.problem_mark or error.context_mark).line + 1, cause) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise broken(path, line, f"YAML does not allow the character U+{error.character:04X}. Remove it.") from None
    return convert(root, 1) if root else Node({}, 1)
