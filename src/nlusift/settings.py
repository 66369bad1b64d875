"""Typed settings, and the sentence that a wrong one gets."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ParamSpec, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, validate_call

from nlusift.errors import UserError
from nlusift.plugins import config_dir

P = ParamSpec("P")
R = TypeVar("R")

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A component's settings: frozen, checked when made, and with no room for an unknown key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Build the settings from a user's values; `prefix` is what the user typed before each key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise _user_error(error, cls.model_fields, prefix) from None


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Check and convert a function's arguments by their annotations, raising `UserError` for a wrong one.

    The function also takes `config_dir=`, the user's own configs, which are in use while it runs.
    """
    validated = validate_call(config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))(function)

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        folder = kwargs.pop("config_dir", None)
        try:
            with config_dir(None if folder is None else Path(str(folder))):
                return validated(*args, **kwargs)
        except ValidationError as error:
            raise _user_error(error, inspect.signature(function).parameters, "") from None

    return call


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"model": {"lr": 1}}` as `{"model.lr": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def suggest(word: str, known: Iterable[str], prefix: str = "") -> str:
    """The way out of a misspelling: the nearest known word, or else all of them."""
    choices = sorted(known)
    near = difflib.get_close_matches(word, choices, n=1, cutoff=0.7) or [name for name in choices if word in name]
    return f"did you mean {prefix}{near[0]}?" if near else f"choose from {', '.join(choices)}."


def _user_error(error: ValidationError, known: Iterable[str], prefix: str) -> UserError:
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    # A misspelt key also leaves the right one missing, and the misspelling is the cause.
    first = min(error.errors(), key=lambda problem: problem["type"] not in unknown)
    path = [str(part) for part in first["loc"] if str(part).isidentifier() and part not in ("int", "float", "str")]
    key = prefix + ".".join(path)
    if first["type"] in unknown:
        way_out = f"; {suggest(path[0], known, prefix)}" if len(path) == 1 else "."
        return UserError(f"There is no setting {key}{way_out}")
    if first["type"].startswith("missing"):
        return UserError(f"{key}= is required.")
    if first["type"] == "value_error":
        return UserError(first["msg"].removeprefix("Value error, "))
    return UserError(f"{key}={first['input']} is not allowed: {first['msg'][0].lower()}{first['msg'][1:]}.")
