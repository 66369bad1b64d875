"""A strategy by the name of its YAML, without the half second that starting Hydra takes."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML

from nlusift.config.resources import CONF
from nlusift.errors import UserError
from nlusift.selection.settings import SelectionSettings
from nlusift.settings import suggest


def preset(values: Mapping[str, Any]) -> SelectionSettings:
    """The strategy that `values` names, with the rest of `values` over its own."""
    files = {path.stem: path for path in (CONF / "selection").glob("*.yaml")}
    if (name := values["name"]) not in files:
        raise UserError(f"There is no selection {name}; {suggest(str(name), files)}")
    stored = YAML(typ="safe").load(files[name])
    strategy: type[SelectionSettings] = pkgutil.resolve_name(stored.pop("_target_"))
    return strategy.parse({**stored, **values}, prefix="selection.")
