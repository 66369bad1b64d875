"""Hydra composes `conf/run.yaml`; each group's `_target_` then checks its own values."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.errors import HydraException
from hydra.types import RunMode
from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from nlusift.data.resources import CONF
from nlusift.errors import UserError
from nlusift.settings import Settings, suggest
from nlusift.study.overrides import Value

S = TypeVar("S", bound=Settings)

GROUPS = tuple(sorted(folder.name for folder in CONF.iterdir() if folder.is_dir()))


class Composer:
    """Composes once for each choice of groups. It leaves Hydra's global state alone, for the caller's own use."""

    def __init__(self, config_dir: Path | None = None) -> None:
        search_path = create_config_search_path(str(CONF))
        if config_dir is not None:
            _check_config_dir(config_dir)
            search_path.append("user", f"file://{config_dir.absolute()}")
        self.loader = ConfigLoaderImpl(search_path)
        self._composed: dict[frozenset[str], dict[str, Any]] = {}

    def compose(self, values: Mapping[str, Value], other_keys: Iterable[str] = ()) -> dict[str, Any]:
        """The resolved config as plain data. `other_keys` are the command's own, to suggest after a misspelling."""
        for key in values:
            if key != "seed" and key.partition(".")[0] not in GROUPS:
                head = key.partition(".")[0]
                raise UserError(f"There is no setting {head}; {suggest(head, (*GROUPS, 'seed', *other_keys))}")
        try:
            config = OmegaConf.create(self._choose({key: value for key, value in values.items() if key in GROUPS}))
            for key, value in values.items():
                if key not in GROUPS:
                    OmegaConf.update(config, key, value)
            return _plain(config, resolve=True)
        except (HydraException, OmegaConfBaseException, YAMLError) as error:
            place = f" at {error.full_key}" if getattr(error, "full_key", None) else ""  # type: ignore[union-attr]
            raise UserError(f"Cannot compose the config{place}: {_first_sentence(error)}") from None

    def _choose(self, choices: Mapping[str, Value]) -> dict[str, Any]:
        overrides = frozenset(f"{group}={option}" for group, option in choices.items())
        if overrides not in self._composed:
            for group, option in choices.items():
                if option not in (options := self.loader.get_group_options(group)):
                    raise UserError(f"There is no {group} {option}; {suggest(str(option), options)}")
            quoted = [f"{group}='{option}'" for group, option in choices.items()]
            config = self.loader.load_configuration("run", quoted, RunMode.RUN, from_shell=False)
            own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
            self._composed[overrides] = _plain(own, resolve=False)
        return copy.deepcopy(self._composed[overrides])


def build(composed: Mapping[str, Any], group: str, kind: type[S]) -> S:
    """A group's settings, as the class that its `_target_` names."""
    values = dict(composed[group])
    target = values.pop("_target_", None)
    try:
        chosen = get_class(target) if target else None
    except (ImportError, ValueError):
        chosen = None
    if chosen is None or not issubclass(chosen, kind):
        raise UserError(f"The {group} config needs a _target_ that names a {kind.__name__} class; it has {target}.")
    return chosen.parse(values, prefix=f"{group}.")


def _check_config_dir(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; --config-dir takes one that holds GROUP/NAME.yaml files.")
    for path in folder.glob("*/*.yaml"):
        if (CONF / path.relative_to(folder)).exists():
            raise UserError(f"{path} has the name of a built-in config, which would hide it; rename it.")


def _plain(config: DictConfig, *, resolve: bool) -> dict[str, Any]:
    values = OmegaConf.to_container(config, resolve=resolve)
    assert isinstance(values, dict)
    # `???` in a YAML marks a value that the user must give: leave it out, and the settings class asks for it.
    return {
        str(group): {k: v for k, v in node.items() if v != "???"} if isinstance(node, dict) else node
        for group, node in values.items()
    }


def _first_sentence(error: Exception) -> str:
    text = str(error) if isinstance(error, YAMLError) else str(error).splitlines()[0]
    return " ".join(text.split()).rstrip(".") + "."
