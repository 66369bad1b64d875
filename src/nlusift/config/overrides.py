"""From the words of a command line to the values that each key takes, for every command.

The grammar is Hydra's, but a value stays the text that was typed until its setting's own type reads it. So `1.10` is
not shortened, and `données (1).csv` needs no second pair of quotes. What is on the disk plays no part.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from nlusift.errors import UserError

if TYPE_CHECKING:
    from hydra.core.override_parser.types import Override

Value: TypeAlias = "str | list[Value] | dict[str, Any] | None"
Axes: TypeAlias = dict[str, list[Value]]

MAX_JOBS = 10_000

_KEY = re.compile(r"\+{0,2}(~?[\w./@-]+)")
_FUNCTION = re.compile(r"(range|choice|glob|interval|tag|sort|shuffle|int|float)\(.*\)")
_ELEMENT = re.compile(r"""\s*('[^']*'|"[^"]*"|(?:\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|\\,|[^,])*)\s*(?:,|$)""")
_SCALAR = re.compile(r"true|false|[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_ALIASES = {"hydra/launcher": "launcher", "hydra.run.dir": "out", "hydra.sweep.dir": "out"}
_SHARED = ("out", "store", "config_dir", "launcher", "runtime", "tracking", "hydra", "ckpt_path")
"""One value serves a whole sweep, so a comma in it is just a comma."""

_FLAGS = {
    **dict.fromkeys(("--config-dir", "-cd", "--config-path", "-cp"), "config_dir"),
    **dict.fromkeys(("--config-name", "-cn"), "config_name"),
    **dict.fromkeys(("--cfg", "-c"), "cfg"),
    **dict.fromkeys(("--package", "-p"), "package"),
    **dict.fromkeys(("--info", "-i"), "info"),
    "--resolve": "resolve",
}
INFO_TOPICS = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


@dataclass
class Overrides:
    axes: Axes = field(default_factory=dict)
    """Each key's values. A key that is to be deleted keeps its `~`."""
    multirun: bool = False
    functions: dict[str, "Override"] = field(default_factory=dict)
    """Hydra's reading of the values that are written as a function. A glob or an interval has no values yet."""
    positional: list[str] = field(default_factory=list)

    def take(self, *keys: str) -> dict[str, Value]:
        """Remove the keys that belong to the command and not to its jobs."""
        taken = {key: self.axes.pop(key) for key in keys if key in self.axes}
        for key, values in taken.items():
            if len(values) != 1:
                raise UserError(f"{key}= takes one value.")
        return {key: values[0] for key, values in taken.items()}

    def add(self, key: str, text: str) -> None:
        if key.partition(".")[0] in _SHARED:
            self.axes[key] = [read_value(text)]
        elif _FUNCTION.fullmatch(text):
            self.functions[key], self.axes[key] = _call(key, text)
        elif len(elements := _split(text)) > 1 and (self.multirun or _are_alternatives(key, elements)):
            self.axes[key] = [read_value(element) for element in elements]
        else:
            self.axes[key] = [read_value(text)]


def read_words(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The bare words, and the text that each key or flag was given."""
    positional: list[str] = []
    texts: dict[str, str] = {}
    rest = list(words)
    while rest:
        word = rest.pop(0)
        typed, equals, text = word.partition("=")
        if key := _FLAGS.get(typed):
            text = text if equals else _flag_value(key, rest)
        elif re.fullmatch(r"~\w[\w.]*", typed):
            key, text = typed, "null"
        elif not equals and not word.startswith("-"):
            positional.append(word)
            continue
        elif not typed.startswith("-") and (match := _KEY.fullmatch(typed)):
            key = _ALIASES.get(match[1], match[1]).replace("hydra.launcher.", "launcher.")
        else:
            raise unreadable(word)
        if key in texts:
            raise UserError(f"{key} is given twice; give it once.")
        if not text:
            raise UserError(f"{key}= has no value; give one, or write {key}=null for none.")
        texts[key] = text
    return positional, texts


def parse_overrides(words: Sequence[str], *, multirun: bool = False, positional: int = 0) -> Overrides:
    """The words of a command that can sweep. `positional` is how many bare words it takes."""
    switches = ("-m", "--multirun")
    bare, texts = read_words([word for word in words if word not in switches])
    if len(bare) > positional:
        raise unreadable(bare[positional])
    overrides = Overrides(multirun=multirun or any(word in switches for word in words), positional=bare)
    for key, text in texts.items():
        overrides.add(key, text)
    return overrides


def combinations(axes: Axes) -> Iterator[dict[str, Value]]:
    """Each job's values. Seeds vary fastest, so that jobs running side by side do not wait for one shared stage."""
    if math.prod(map(len, axes.values())) > MAX_JOBS:
        raise UserError(f"This sweep has more than {MAX_JOBS:,} jobs; split it into smaller ones.")
    keys = sorted(axes, key=lambda key: key == "seed")
    return (dict(zip(keys, values, strict=True)) for values in itertools.product(*(axes[key] for key in keys)))


def read_value(text: str) -> Value:
    if (bare := unquoted(text)) != text:
        return bare
    if re.fullmatch(r"\[[^\[\]]*\]", text):
        return [read_value(element) for element in _split(text[1:-1]) if element]
    if re.fullmatch(r"\{(\s*\w+\s*:.*)?\}", text):
        return dict(_parsed("key", text).value())  # type: ignore[arg-type]
    if text.startswith("~/"):  # zsh leaves it alone after any key, and bash after one with a dot.
        return str(Path(text).expanduser())
    return None if text == "null" else text.replace("\\,", ",")


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def typed(value: Any) -> Any:
    """A value with its numbers and booleans read as Hydra reads them, for a setting that has no type of its own."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    return _parsed("key", value).value() if isinstance(value, str) and _SCALAR.fullmatch(value) else value


def as_word(key: str, value: Any) -> str:
    """The override that gives the key this value, as both this module and Hydra read it."""
    return key if key.startswith("~") else f"{key}={_written(value)}"


def unreadable(word: str) -> UserError:
    return UserError(f"Cannot read {word}: settings are written key=value, and --help lists them.")


def _written(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_written, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_written(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    if re.fullmatch(r"[\w./+*-]+", value, re.ASCII) and value != "null":
        return value
    return f'"{value}"' if "'" in value else f"'{value}'"


def _flag_value(flag: str, rest: list[str]) -> str:
    if flag == "resolve":
        return "true"
    if flag == "info" and not (rest and rest[0] in INFO_TOPICS):
        return "all"
    return rest.pop(0) if rest else ""


def _are_alternatives(key: str, elements: Sequence[str]) -> bool:
    """Without -m, commas part the names of several files, or belong to a name. These can be neither."""
    return "." not in key or all(_SCALAR.fullmatch(element) or element == "null" for element in elements)


def _call(key: str, text: str) -> tuple["Override", list[Value]]:
    override = _parsed(key, text)
    if not override.is_sweep_override():
        return override, [read_value(override.get_value_element_as_str())]
    if "glob(" in text or override.is_interval_sweep():
        return override, []
    if not (elements := list(itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1))):
        raise UserError(f"{key}={text} gives no values; write it like range(0,5) or choice(a,b).")
    return override, [read_value(element) for element in elements]


def _parsed(key: str, text: str) -> "Override":
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    try:
        return OverridesParser.create().parse_override(f"{key}={text}")
    except (HydraException, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise UserError(f"Cannot read {text} ({cause}). If it is meant as text, put it in quotes.") from None


def _split(text: str) -> list[str]:
    """Cut at the commas that are outside quotes and brackets."""
    return [element.strip() for element in _ELEMENT.findall(text) if element.strip()] or [text]
