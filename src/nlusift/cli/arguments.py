"""From the words of a command line to a function's arguments."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nlusift.errors import UserError


def parse(command: Callable[..., object], words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Read `key=value` and `group.key=value`. Values stay text, for the command's own annotations to convert.

    A command that takes `*overrides` composes a Hydra config, and gets the words as they were typed.
    """
    parameters = inspect.signature(command).parameters
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters.values()):
        return list(words), {}
    positional = [name for name, parameter in parameters.items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    values: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            if not positional or word.startswith("-"):
                raise UserError(f"Cannot read {word}: settings are written key=value, and --help lists them.")
            key, value = positional.pop(0), word
        if key in values:
            raise UserError(f"{key} is given twice; give it once.")
        # zsh leaves ~ alone after any key, and bash after one with a dot.
        values[key] = str(Path(value).expanduser()) if value.startswith("~/") else _unquoted(value)
    groups = {key.partition(".")[0] for key in values if "." in key}
    kwargs: dict[str, Any] = {key: value for key, value in values.items() if key.partition(".")[0] not in groups}
    for key, value in values.items():
        group, _, name = key.partition(".")
        if group in groups:  # beside `group.key=`, a bare `group=` chooses by name, as in Hydra
            kwargs.setdefault(group, {})[name or "name"] = value
    return [], kwargs


def _unquoted(value: str) -> str:
    """Hydra needs quotes around unusual paths, so they are welcome in every command."""
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
