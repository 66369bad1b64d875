"""The one step that brings a stored record up to date. Every record passes through it as it is read."""

import functools
import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from nlusift.config.resources import CONF
from nlusift.errors import UserError
from nlusift.plugins import class_name, configured_class
from nlusift.settings import Settings

_GROUPS = ("dataset", "model", "split", "selection", "attribution", "sparsity", "runtime")


def upgrade(record: Mapping[str, Any]) -> dict[str, Any]:
    """Name the classes of a record that names none, and give a setting that was added since then its default.

    So a new setting's default must be what earlier runs did. A record from before `code` ran the classes of the
    built-in configs that have its groups' names; under any other name, the class stays unknown.
    """
    config, code = dict(record["config"]), dict(record.get("code", {}))
    for group in _GROUPS:
        values = config.get(group, {})
        kind = _shipped_class(group, str(values.get("name", "default")))
        if "code" not in record and (group != "attribution" or group in record.get("details", {})):
            code[group] = {"_target_": kind and class_name(kind)}
        if kind is not None and code.get(group, {}).get("_target_") in (None, class_name(kind)):
            config[group] = _with_defaults(values, json.loads(_completed(kind, json.dumps(values))))
    return {**record, "config": config, "code": code}


@functools.cache
def _shipped_class(group: str, name: str) -> type[Settings] | None:
    """Read without Hydra, which a report need not start. A config has a `_target_`, or extends one that has."""
    if (path := next((path for path in CONF.glob(f"{group}/*.yaml") if path.stem == name), None)) is None:
        return None
    text = path.read_text(encoding="utf-8")
    if target := re.search(r"^_target_: (\S+)", text, re.MULTILINE):
        return configured_class(target[1], Settings)
    parent = re.search(r"^defaults:[\s\[-]+(\w+)", text, re.MULTILINE)
    return _shipped_class(group, parent[1]) if parent else None


@functools.cache
def _completed(kind: type[Settings], values: str) -> str:
    try:
        return kind.model_validate(json.loads(values)).model_dump_json()
    except (ValidationError, UserError):  # settings that the class no longer takes stay as they were recorded
        return values


def _with_defaults(values: Mapping[str, Any], complete: Mapping[str, Any]) -> dict[str, Any]:
    nested = (key for key in values if isinstance(values[key], dict) and isinstance(complete.get(key), dict))
    return {**complete, **values, **{key: _with_defaults(values[key], complete[key]) for key in nested}}
