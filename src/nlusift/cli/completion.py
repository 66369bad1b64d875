"""Tab completion. Hydra writes the shell's script, which then asks `nlusift -sc query=SHELL` for the words."""

import inspect
import os
from collections.abc import Sequence
from pathlib import Path

from nlusift import api
from nlusift.config.compose import Composer
from nlusift.config.hydra_app import printed_by_hydra
from nlusift.config.overrides import parse_overrides
from nlusift.errors import UserError
from nlusift.settings import flatten

_SHELLS = ("bash", "zsh", "fish")


def shell_completion(words: Sequence[str]) -> str:
    action, _, shell = (words[-1] if words else "").partition("=")
    if action not in ("install", "uninstall", "query") or shell not in _SHELLS:
        raise UserError('Turn on tab completion with: eval "$(nlusift -sc install=bash)"; also zsh and fish.')
    if action != "query":
        return printed_by_hydra(["-sc", words[-1]])
    try:
        return ("\n" if shell == "fish" else " ").join(completions(os.environ.get("COMP_LINE", "")))
    except UserError:  # a line that is half typed
        return ""


def completions(line: str) -> list[str]:
    """What the last word of a command line may become."""
    _, *words = [*line.split(), *([""] if line.endswith(" ") else [])] or [""]
    *before, last = words or [""]
    if not before:
        offered = list(api.COMMANDS)
    elif before[0] in ("run", "reproduce"):
        offered = _of_a_sweep(before[0], before[1:], last)
    elif before[0] in api.COMMANDS:
        parameters = inspect.signature(getattr(api, before[0])).parameters
        offered = [f"{name}=" for name in parameters]
        if "selection" in parameters and last.startswith("selection="):
            offered = [f"selection={name}" for name in Composer().options("selection")]
    else:
        offered = []
    return sorted(word for word in offered if word.startswith(last) and not (word == last and word.endswith("=")))


def _of_a_sweep(command: str, before: Sequence[str], last: str) -> list[str]:
    words = parse_overrides(before, multirun=True, positional=1)
    flags = words.take("config_dir", "config_name")
    folder, name = flags.get("config_dir"), flags.get("config_name")
    composer = Composer(Path(str(folder)) if folder else None, str(name) if name else None)
    plus = last[: len(last) - len(last.lstrip("+"))]
    key, equals, typed = last.lstrip("+").partition("=")
    if equals:
        stem = last[: len(last) - len(typed.rpartition(",")[2])]
        return [stem + option for option in composer.options(key)] if composer.is_group(key) else []
    config = composer.choose({key: values[0] for key, values in words.axes.items() if values})
    if "." in key:
        return [f"{plus}{name}=" for name in flatten(config) if not name.endswith("_target_")]
    keys = [*composer.groups, "seed", "out", "store", "dry_run", "hydra/launcher", "hydra/sweeper"]
    offered = [f"{plus}{name}=" for name in keys] + [f"{plus}{name}." for name in config if name in composer.groups]
    if command == "reproduce":
        from nlusift.papers.tables import table_names

        offered += ["scale=", "resume=", "publish="] if words.positional else table_names()
    return offered
