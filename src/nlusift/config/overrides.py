"""From the words of a command line to the values that each key takes.

The grammar is Hydra's, but a value stays the text that was typed until its setting's own type reads it. So `1.10` is
not shortened, and `données (1).csv` needs no second pair of quotes.
"""

import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from nlusift.errors import UserError

Value: TypeAlias = "str | list[Value] | None"
Axes: TypeAlias = dict[str, list[Value]]

MAX_JOBS = 10_000

_KEY = re.compile(r"\+{0,2}([\w./-]+)")
_FUNCTION = re.compile(r"(range|choice)\(.*\)")
_ELEMENT = re.compile(r"""\s*('[^']*'|"[^"]*"|(?:\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|\\,|[^,])*)\s*(?:,|$)""")
_ALIASES = {"hydra/launcher": "launcher", "hydra.run.dir": "out", "hydra.sweep.dir": "out"}
_SHARED = ("out", "store", "config_dir", "launcher", "runtime", "tracking")
"""One value serves a whole sweep, so a comma in it is just a comma."""


@dataclass
class Overrides:
    axes: Axes = field(default_factory=dict)
    multirun: bool = False

    def take(self, *keys: str) -> dict[str, Value]:
        """Remove the keys that belong to the command and not to its jobs."""
        taken = {key: self.axes.pop(key) for key in keys if key in self.axes}
        for key, values in taken.items():
            if len(values) > 1:
                raise UserError(f"{key}= takes one value.")
        return {key: values[0] for key, values in taken.items()}


def parse_overrides(words: Sequence[str], *, multirun: bool = False) -> Overrides:
    overrides = Overrides(multirun=multirun or "-m" in words or "--multirun" in words)
    rest = (word for word in words if word not in ("-m", "--multirun"))
    for word in rest:
        if word in ("-cd", "--config-dir"):
            word = f"config_dir={next(rest, '')}"
        typed, equals, text = word.replace("--config-dir=", "config_dir=", 1).partition("=")
        if not equals or not (match := _KEY.fullmatch(typed)):
            raise UserError(f"Cannot read {word}: settings are written key=value, and --help lists them.")
        key = _ALIASES.get(match[1], match[1]).replace("hydra.launcher.", "launcher.")
        if key in overrides.axes:
            raise UserError(f"{key} is given twice; give it once.")
        if not text:
            raise UserError(f"{key}= has no value; give one, or write {key}=null for none.")
        overrides.axes[key] = _values(key, text, overrides.multirun)
    return overrides


def combinations(axes: Axes) -> Iterator[dict[str, Value]]:
    """Each job's values. Seeds vary fastest, so that jobs running side by side do not wait for one shared stage."""
    if math.prod(map(len, axes.values())) > MAX_JOBS:
        raise UserError(f"This sweep has more than {MAX_JOBS:,} jobs; split it into smaller ones.")
    keys = sorted(axes, key=lambda key: key == "seed")
    return (dict(zip(keys, values, strict=True)) for values in itertools.product(*(axes[key] for key in keys)))


def _values(key: str, text: str, multirun: bool) -> list[Value]:
    if key.partition(".")[0] in _SHARED or ("." in key and os.path.lexists(text)):
        return [_value(text)]
    elements = _expand(key, text) if _FUNCTION.fullmatch(text) else _split(text)
    if multirun or len(elements) == 1:
        return [_value(element) for element in elements]
    if "." in key and any(Path(element).suffix[1:2].isalpha() for element in elements):
        return [text]  # several files, as the other commands take them
    raise UserError(f"{key}={text} has several values; add -m to sweep over them.")


def _expand(key: str, call: str) -> list[str]:
    try:
        sweep = OverridesParser.create().parse_override(f"key={call}").sweep_string_iterator()
        elements = list(itertools.islice(sweep, MAX_JOBS + 1))
    except (HydraException, ValueError):
        elements = []
    if not elements:
        raise UserError(f"{key}={call} gives no values; write it like range(0,5) or choice(a,b).")
    return elements


def _split(text: str) -> list[str]:
    """Cut at the commas that are outside quotes and brackets."""
    return [element.strip() for element in _ELEMENT.findall(text) if element.strip()] or [text]


def _value(text: str) -> Value:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    if re.fullmatch(r"\[[^\[\]]*\]", text) and not os.path.lexists(text):
        return [_value(element) for element in _split(text[1:-1]) if element]
    if text.startswith("~/"):  # A shell leaves it alone after a key with a dot.
        return str(Path(text).expanduser())
    return None if text == "null" else text.replace("\\,", ",")
