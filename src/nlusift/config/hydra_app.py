"""Hydra, started through its public API on our configs, the user's and the plugins'. A caller's own is left alone."""

import contextlib
import io
import logging
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra import version
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin

from nlusift.config.resources import CONF

OPTUNA = "optuna"

_OPTUNA_SWEEPER: dict[str, Any] = {
    "defaults": [{"sampler": "tpe"}, "_self_"],
    "direction": None,
    "n_trials": 20,
    "n_jobs": 1,
    "storage": None,
    "study_name": None,
    "params": None,
}
"""The keys of Hydra's Optuna plugin. Its releases for Hydra 1.3 need Optuna 2, so `runs.search` does its work."""


class _Folders(SearchPathPlugin):
    active: Sequence[Path] = ()

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in self.active:
            search_path.append("user", f"file://{folder}")


def config_loader(folders: Sequence[Path]) -> ConfigLoader:
    with _ours(folders), hydra.initialize_config_dir(str(CONF), job_name="nlusift", version_base="1.3"):
        return GlobalHydra.instance().config_loader()


def printed_by_hydra(arguments: Sequence[str], folders: Sequence[Path] = ()) -> str:
    """What a Hydra application on our configs prints for `--cfg`, `--info` or `--shell-completion`."""
    root, printed = logging.getLogger(), io.StringIO()
    argv, handlers, level = sys.argv, root.handlers, root.level
    sys.argv, root.handlers = ["nlusift", *arguments], []
    try:
        with _ours(folders), contextlib.redirect_stdout(printed):
            hydra.main(str(CONF), "run", version_base="1.3")(_no_task)()
    finally:
        sys.argv, root.handlers = argv, handlers
        root.setLevel(level)
    return printed.getvalue().rstrip("\n")


def _no_task(config: object) -> None:
    raise AssertionError("Hydra was only asked to print")


@contextlib.contextmanager
def _ours(folders: Sequence[Path]) -> Iterator[None]:
    Plugins.instance().register(_Folders)
    _offer_optuna()
    state = GlobalHydra.instance()
    callers, base = state.hydra, version.getbase()
    state.clear()
    _Folders.active = folders
    try:
        yield
    finally:
        _Folders.active = ()
        GlobalHydra.instance().hydra = callers
        if callers is not None and base is not None:
            version.setbase(str(base))


def _offer_optuna() -> None:
    store = ConfigStore.instance()
    if f"{OPTUNA}.yaml" not in store.list("hydra/sweeper"):
        store.store(OPTUNA, _OPTUNA_SWEEPER, group="hydra/sweeper", provider="nlusift")
        for name, sampler in {"tpe": "TPESampler", "random": "RandomSampler"}.items():
            node = {"_target_": f"optuna.samplers.{sampler}", "seed": 0}
            store.store(name, node, group="hydra/sweeper/sampler", provider="nlusift")
