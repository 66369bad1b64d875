"""From the words of a command line to a function's arguments."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from nlusift.config.overrides import read_value, read_words, unquoted, unreadable
from nlusift.errors import UserError


def parse(command: Callable[..., object], words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Match `key=value` and `group.key=value` to the command's parameters, whose annotations convert the values.

    A command that takes `*overrides` can sweep, and gets the words as they were typed.
    """
    parameters = inspect.signature(command).parameters
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters.values()):
        return list(words), {}
    bare, texts = read_words(words)
    positional = [name for name, parameter in parameters.items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    if len(bare) > len(positional):
        raise unreadable(bare[len(positional)])
    for name, word in zip(positional, bare, strict=False):
        if name in texts:
            raise UserError(f"{name} is given twice; give it once.")
        texts[name] = word
    groups = {key.partition(".")[0] for key in texts if "." in key}
    kwargs: dict[str, Any] = {}
    for key, text in texts.items():
        group, _, name = key.partition(".")
        if group in groups:  # beside `group.key=`, a bare `group=` chooses by name, as in Hydra
            kwargs.setdefault(group, {})[name or "name"] = read_value(text)
        elif key == "text" or (key in parameters and parameters[key].annotation in (str, str | None)):
            kwargs[key] = unquoted(text)  # free text, in which `null` and brackets mean nothing
        else:
            kwargs[key] = read_value(text)
    return [], kwargs
