"""From the words of a command line to a function's arguments."""

import inspect
from collections.abc import Callable, Sequence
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
    kwargs: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            if not positional or word.startswith("-"):
                raise UserError(f"Cannot read {word}: settings are written key=value, and --help lists them.")
            key, value = positional.pop(0), word
        group, _, name = key.rpartition(".")
        target = kwargs.setdefault(group, {}) if group else kwargs
        if not isinstance(target, dict) or name in target:
            raise UserError(f"{key} is given twice; give it once.")
        target[name] = _unquoted(value)
    return [], kwargs


def _unquoted(value: str) -> str:
    """Hydra needs quotes around unusual paths, so they are welcome in every command."""
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
