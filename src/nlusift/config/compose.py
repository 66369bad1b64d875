"""Hydra composes `conf/run.yaml`; each group's `_target_` then checks its own values."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import _locate, create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from nlusift.config.overrides import Value
from nlusift.config.resources import CONF
from nlusift.errors import UserError
from nlusift.settings import Settings, suggest

S = TypeVar("S", bound=Settings)

GROUPS = tuple(sorted(folder.name for folder in CONF.iterdir() if folder.is_dir()))

_SHIPPED: dict[tuple[str, ...], Any] = {}
"""What each group composed to, by option. Composing is slow, and no shipped config reaches into another group."""


class Composer:
    """It leaves Hydra's global state alone, for the caller's own use."""

    def __init__(self, config_dir: Path | None = None) -> None:
        search_path = create_config_search_path(str(CONF))
        if config_dir is not None:
            _check_config_dir(config_dir)
            search_path.prepend("user", f"file://{config_dir.absolute()}", SearchPathQuery(provider="schema"))
        self.loader = ConfigLoaderImpl(search_path)
        self._nodes = _SHIPPED if config_dir is None else {}

    def choose(self, values: Mapping[str, Value]) -> dict[str, Any]:
        """The configs that the values choose, such as `model=slot_gated`, before any setting is overridden."""
        overrides = {group: f"{group}='{values[group]}'" for group in GROUPS if group in values}
        keys: dict[str, tuple[str, ...]] = {
            group: (group, overrides.get(group, "") if self._nodes is _SHIPPED else str(overrides))
            for group in (*GROUPS, "seed")
        }
        if "model" not in overrides:  # The dataset may choose it.
            keys["model"] = (*keys["model"], overrides.get("dataset", ""))
        if not all(key in self._nodes for key in keys.values()):
            for group in overrides:
                if values[group] not in (options := self.loader.get_group_options(group)):
                    raise UserError(f"There is no {group} {values[group]}; {suggest(str(values[group]), options)}")
            with _plain_errors():
                config = self.loader.load_configuration("run", list(overrides.values()), RunMode.RUN, from_shell=False)
            nodes = _plain(config, resolve=False)
            self._nodes.update({key: nodes[group] for group, key in keys.items()})
        return {group: self._nodes[key] for group, key in keys.items()}

    def compose(self, values: Mapping[str, Value]) -> dict[str, Any]:
        """The resolved config as plain data."""
        with _plain_errors():
            config = OmegaConf.create(self.choose(values))
            for key, value in values.items():
                if key not in GROUPS:
                    OmegaConf.update(config, key, value)
            return _plain(config, resolve=True)


def check_keys(keys: Iterable[str], command_keys: Iterable[str]) -> None:
    for key in keys:
        if key != "seed" and key.partition(".")[0] not in GROUPS:
            raise UserError(f"There is no setting {key}; {suggest(key, (*GROUPS, 'seed', *command_keys))}")


def build(composed: Mapping[str, Any], group: str, kind: type[S]) -> S:
    """A group's settings. One that its YAML marks `???` and nobody gave is left out, for the class to ask for."""
    values = {key: value for key, value in composed[group].items() if key != "_target_" and value != MISSING}
    return target(composed, group, kind).parse(values, prefix=f"{group}.")


def target(composed: Mapping[str, Any], group: str, kind: type[S]) -> type[S]:
    name = composed[group].get("_target_")
    with contextlib.suppress(ImportError, ValueError):
        if isinstance(found := _locate(str(name)), type) and issubclass(found, kind):
            return found
    raise UserError(f"The {group} config needs a _target_ that names a {kind.__name__} class; it has {name}.")


def _check_config_dir(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; --config-dir takes one that holds GROUP/NAME.yaml files.")
    for path in folder.glob("*/*.yaml"):
        if (CONF / path.relative_to(folder)).exists():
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
        place = f" at {key}" if (key := getattr(error, "full_key", None)) else ""
        raise UserError(f"Cannot compose the config{place}: {str(error).splitlines()[0].rstrip('.')}.") from None
