"""Hydra composes `conf/run.yaml`; each group's `_target_` then checks its own values."""

import contextlib
import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args

from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from nlusift import plugins
from nlusift.config.hydra_app import config_loader
from nlusift.config.overrides import as_word, typed
from nlusift.config.resources import CONF
from nlusift.errors import UserError
from nlusift.settings import Settings, flatten, suggest

S = TypeVar("S", bound=Settings)

PRIMARY = "run"
_FREE_FORM = ("callbacks", "logger")
_PLAIN_KEYS = ("seed", "ckpt_path")

_SHIPPED: dict[tuple[str, str], Any] = {}
"""What each shipped group composed to, by the overrides that bear on it. Composing takes a tenth of a second."""


class Composer:
    """Hydra chooses and merges the YAML files. The values of single settings are then put in as they were typed."""

    def __init__(self, config_dir: Path | None = None, config_name: str | None = None) -> None:
        with plugins.config_dir(config_dir):
            self.folders = plugins.config_folders()
        for folder in self.folders:
            _check_names(folder)
        self.config_dir, self.name = config_dir, config_name or PRIMARY
        self.loader = config_loader(self.folders)
        self.groups = sorted(set(self.loader.list_groups("")) - {"hydra", "__pycache__"})
        self._options: dict[str, list[str]] = {}
        self._loaded: dict[tuple[str, ...], dict[str, Any]] = {}

    def options(self, group: str) -> list[str]:
        if group not in self._options:
            self._options[group] = self.loader.get_group_options(group)
        return self._options[group]

    def is_group(self, key: str) -> bool:
        return (name := key.lstrip("~").partition("@")[0]) in self.groups or "/" in name

    def choose(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The configs that the values choose, such as `model=slot_gated`, before any setting is overridden."""
        chosen = {key: value for key, value in values.items() if self.is_group(key) and not key.startswith("hydra")}
        if self.folders or self.name != PRIMARY or "experiment" in chosen:
            return {key: node for key, node in self._load(chosen).items() if key != "hydra"}
        # Of the shipped configs, only a dataset reaches into another group: it may choose the model.
        bearing = {group: [group, f"~{group}"] for group in (*self.groups, *_PLAIN_KEYS) if group != "experiment"}
        bearing["model"] += [] if "model" in chosen else ["dataset"]
        keys = {group: (group, str([chosen.get(key, "") for key in names])) for group, names in bearing.items()}
        if not all(key in _SHIPPED for key in keys.values()) or any("/" in key or "@" in key for key in chosen):
            nodes = self._load(chosen)
            _SHIPPED.update({key: nodes.get(group, {}) for group, key in keys.items()})
        return {group: _SHIPPED[key] for group, key in keys.items()}

    def compose(self, values: Mapping[str, Any], *, resolve: bool = True) -> dict[str, Any]:
        """The config as plain data."""
        chosen = self.choose(values)
        config = copy.deepcopy(chosen)
        for key, value in values.items():
            if not (self.is_group(key) or key.startswith("hydra.")):
                _put(config, key, value if _has_type(chosen, key) else typed(value))
        if not (resolve and "${" in str(config)):  # OmegaConf takes longer than all the rest of planning a job.
            return config
        with _plain_errors():
            return _plain(OmegaConf.create(config), resolve=True)

    def resolved(
        self, wanted: Mapping[str, Any], values: Mapping[str, Any], hydra: Mapping[str, Any]
    ) -> dict[str, Any]:
        """`wanted` with its interpolations filled from the config of `values`, and from Hydra's own settings."""
        if "${" not in str(wanted):
            return dict(wanted)
        own = {key: str(value).replace("${hydra:", "${hydra.") for key, value in wanted.items() if value is not None}
        dirname = re.sub(r"[^\w=,.+-]|\.\.", "_", ",".join(sorted(as_word(*item) for item in values.items())))
        with _plain_errors():
            config = OmegaConf.create({**self.compose(values, resolve=False), **own, "hydra": hydra})
            config.hydra.job.override_dirname = dirname
            return {key: config[key] for key in own}

    def hydra_node(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Hydra's own settings, unresolved, as the chosen configs and any `hydra.` overrides leave them."""
        own = {key: value for key, value in values.items() if self.is_group(key) or key.startswith("hydra.")}
        return dict(self._load(own)["hydra"])

    def hydra_words(self, values: Mapping[str, Any]) -> list[str]:
        """The values as overrides for Hydra itself, which wants a `+` before what the config lacks."""
        words = []
        for key, value in values.items():
            if not self.is_group(key):
                words.append(as_word(key if key.startswith("~") else f"++{key}", value))
            elif key.startswith("~") or value is None:
                name = key.lstrip("~")
                words += [f"{name}=none"] if "none" in self.options(name) else [f"~{name}"] if self._has(name) else []
            else:
                options = self.options(key.partition("@")[0])
                names = [str(name).removesuffix(".yaml") for name in (value if isinstance(value, list) else [value])]
                for name in names:
                    if name not in options and "/" not in name:
                        raise UserError(f"There is no {key} {name}; {suggest(name, options)}")
                words.append(
                    as_word(key if self._has(key) else f"+{key}", names if isinstance(value, list) else names[0])
                )
        return words

    def check_keys(self, values: Mapping[str, Any], known: Iterable[str]) -> None:
        """Refuse a top-level key that is neither `known` nor there for an interpolation to use."""
        config, known = self.compose(values, resolve=False), list(known)
        used = str(config)
        for key in config:
            if key not in known and f"${{{key}}}" not in used and f"${{{key}." not in used:
                given = next((name for name in values if name.partition(".")[0] == key), key)
                inner = [name for name in flatten(config) if name.partition(".")[2] == given]
                inner = [name for name in inner if name.partition(".")[0] in known]
                way_out = f"did you mean {inner[0]}?" if inner else suggest(key, {*known, *self.groups})
                raise UserError(f"There is no setting {given}; {way_out}")

    def _has(self, group: str) -> bool:
        return group.startswith("hydra/") or group in self._default_groups

    @cached_property
    def _default_groups(self) -> set[str]:
        if self.name == PRIMARY:
            return {folder.name for folder in CONF.iterdir()}
        return set(self._load({})["hydra"]["runtime"]["choices"])

    def _load(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if (words := tuple(self.hydra_words(values))) not in self._loaded:
            with _plain_errors():
                config = self.loader.load_configuration(self.name, list(words), RunMode.RUN, from_shell=False)
            self._loaded[words] = _plain(config, resolve=False)
        return self._loaded[words]


def build(composed: Mapping[str, Any], group: str, kind: type[S]) -> S:
    """A group's settings. One that its YAML marks `???` and nobody gave is left out, for the class to ask for."""
    settings = target(composed, group, kind)
    values = {key: value for key, value in composed[group].items() if key != "_target_" and value != MISSING}
    return settings.parse(values, prefix=f"{group}.")


def target(composed: Mapping[str, Any], group: str, kind: type[S]) -> type[S]:
    if not isinstance(node := composed.get(group), Mapping):
        raise UserError(f"The config has no {group}; begin it with `defaults: [{PRIMARY}, _self_]`.")
    if not node.get("_target_"):
        raise UserError(f"The {group} config needs a _target_ that names a {kind.__name__} class.")
    return plugins.configured_class(str(node["_target_"]), kind)


def _has_type(chosen: Mapping[str, Any], key: str) -> bool:
    """Whether a settings class will read the text. If not, as for a callback's arguments, Hydra's grammar does."""
    group, *path = key.split(".")
    if not path:
        return True
    name = node.get("_target_") if isinstance(node := chosen.get(group), Mapping) else None
    kinds: list[Any] = [plugins.configured_class(name, object)] if name and group not in _FREE_FORM else []
    for part in path:
        owners = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Settings)]
        fields = [kind.model_fields[part].annotation for kind in owners if part in kind.model_fields]
        kinds = [each for kind in fields or kinds if fields or not owners for each in (kind, *get_args(kind))]
    return bool(kinds) and Any not in kinds


def _put(config: dict[str, Any], key: str, value: Any) -> None:
    """Set a dotted key, or delete one that begins with `~`. A mapping is merged into the one that is there."""
    *path, name = key.lstrip("~").split(".")
    for part in path:
        if config.get(part) is None:
            config[part] = {}
        if not isinstance(config := config[part], dict):
            raise UserError(f"There is no setting {key}: {part} takes one value.")
    if key.startswith("~"):
        if config.pop(name, MISSING) is MISSING:
            raise UserError(f"There is no setting {key[1:]} to delete.")
    elif isinstance(value, dict) and isinstance(config.get(name), dict):
        for inner, item in value.items():
            _put(config[name], inner, item)
    else:
        config[name] = copy.deepcopy(value)


def _check_names(folder: Path) -> None:
    for path in [*folder.glob("*/*.yaml"), *folder.glob("*.yaml")]:
        if (CONF / path.relative_to(folder)).exists() and not folder.samefile(CONF):
            raise UserError(f"{path} has the name of a built-in config, which would hide it; rename it.")


def _plain(config: DictConfig, *, resolve: bool) -> dict[str, Any]:
    values = OmegaConf.to_container(config, resolve=resolve)
    assert isinstance(values, dict)
    return {str(key): value for key, value in values.items()}


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except YAMLError as error:
        raise UserError(f"A config is not valid YAML: {' '.join(str(error).split())}.") from None
    except (HydraException, OmegaConfBaseException) as error:
        cause = error if str(error) else error.__cause__ or error.__context__
        place = f" at {key}" if (key := getattr(cause, "full_key", None)) else ""
        raise UserError(f"Cannot compose the config{place}: {str(cause).partition(chr(10))[0].rstrip('.')}.") from None
