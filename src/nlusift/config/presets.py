"""One group's settings, for a command that composes no whole run."""

from collections.abc import Mapping
from typing import Any, TypeVar

from nlusift.config.compose import Composer, build
from nlusift.selection.settings import SelectionSettings
from nlusift.settings import Settings, flatten

S = TypeVar("S", bound=Settings)


def group_settings(group: str, kind: type[S], values: Mapping[str, Any]) -> S:
    """The config that `values["name"]` names, whoever's it is, with the rest of `values` over its own."""
    overrides = {group if key == "name" else f"{group}.{key}": value for key, value in flatten(values).items()}
    return build(Composer().compose(overrides), group, kind)


def preset(values: Mapping[str, Any]) -> SelectionSettings:
    return group_settings("selection", SelectionSettings, values)  # type: ignore[type-abstract]
