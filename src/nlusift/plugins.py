"""Code and configs from outside the package.

An installed package declares entry points in the groups `nlusift.configs` (a package that holds `GROUP/NAME.yaml`
files), `nlusift.models` (a model's settings class) and `nlusift.formats` (a `Format`). Only those, and the user's own
configs, can make nlusift import anything: a saved model cannot.
"""

import contextlib
import functools
import importlib.resources
import inspect
import marshal
import re
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import xxhash

from nlusift.errors import UserError

T = TypeVar("T")

_CONFIG_DIR: ContextVar[Path | None] = ContextVar("config_dir", default=None)
_TARGET = re.compile(r"""^_target_:\s*["']?([\w.]+)""", re.MULTILINE)


def installed(kind: str) -> dict[str, Any]:
    """What the entry points of `nlusift.KIND` name, imported, by their names."""
    found = {}
    for entry in entry_points(group=f"nlusift.{kind}"):
        with _shown(f"The plugin {entry.name} ({entry.value}, an entry point of nlusift.{kind})"):
            found[entry.name] = entry.load()
    return found


@contextlib.contextmanager
def config_dir(folder: Path | None) -> Iterator[None]:
    """Within it, the user's folder of `GROUP/NAME.yaml` files is among `config_folders`."""
    if folder is not None and not folder.is_dir():
        raise UserError(f"{folder} is not a folder; --config-dir takes one that holds GROUP/NAME.yaml files.")
    token = _CONFIG_DIR.set(folder.absolute() if folder else _CONFIG_DIR.get())
    try:
        yield
    finally:
        _CONFIG_DIR.reset(token)


def config_folders() -> list[Path]:
    """The user's folder, then those of the installed plugins."""
    packages = installed("configs").values()
    return [*filter(None, [_CONFIG_DIR.get()]), *(Path(str(importlib.resources.files(each))) for each in packages)]


def configured_class(name: str, kind: type[T]) -> type[T]:
    """Import the class that a config's `_target_` names. Never pass it a name read from a model or a record."""
    with _shown(f"_target_: {name}"):
        module, _, attribute = name.rpartition(".")
        found = getattr(importlib.import_module(module), attribute)
    if not (isinstance(found, type) and issubclass(found, kind)):
        raise UserError(f"_target_: {name} is wrong; give one that names a {kind.__name__} class.")
    return found


def saved_class(name: str, kind: type[T]) -> type[T]:
    """The subclass of `kind` whose `class_name` a saved model holds. The name itself is never imported."""

    def imported() -> type[T] | None:
        return next((each for each in _subclasses(kind) if class_name(each) == name), None)

    if found := imported():
        return found
    installed("models")
    if found := imported():
        return found
    for folder in config_folders():
        for path in folder.rglob("*.yaml"):
            for target in _TARGET.findall(path.read_text(encoding="utf-8")):
                if target.rpartition(".")[2] == name.rpartition(".")[2]:
                    configured_class(target, object)
    if found := imported():
        return found
    if "." not in name:
        raise UserError(f"The model is of a kind, {name}, that this nlusift lacks. Upgrade to load it.")
    raise UserError(
        f"The model is a {name}, which no installed plugin offers. Install the package that has it, "
        "or give --config-dir with the config that names it."
    )


def class_name(cls: type) -> str:
    """The name to store: a bare one for a class of ours, which may move, and the whole path for any other."""
    return cls.__qualname__ if _is_ours(cls) else f"{cls.__module__}.{cls.__qualname__}"


def code_of(cls: type) -> dict[str, str]:
    """What tells a class from any other, for keys and records."""
    source = source_hash(cls)
    return {"_target_": class_name(cls), **({"_source_": source} if source else {})}


@functools.cache
def source_hash(cls: type) -> str | None:
    """A hash of the outside code behind a class, or None for a class of ours.

    It covers the whole package of the class and of each of its outside bases, since methods call helpers. It is made
    once a class, so that it describes the code that was imported and not a later edit.
    """
    if _is_ours(cls):
        return None
    digest = xxhash.xxh3_64()
    for base in cls.__mro__:
        if not (_is_ours(base) or base.__module__.partition(".")[0] in (*sys.stdlib_module_names, "pydantic")):
            digest.update(_source(base))
    return digest.hexdigest()


def _source(cls: type) -> bytes:
    top = sys.modules.get(cls.__module__.partition(".")[0])
    if top is not None and hasattr(top, "__path__"):
        return b"".join(path.read_bytes() for root in top.__path__ for path in sorted(Path(root).rglob("*.py")))
    if top is not None and getattr(top, "__file__", None):
        with contextlib.suppress(OSError):
            return b"".join(path.read_bytes() for path in sorted(_with_neighbours(top, set())))
    # Typed into a notebook or a prompt, the class has no file, and its compiled methods stand in.
    return b"".join(marshal.dumps(value.__code__) for value in vars(cls).values() if inspect.isfunction(value))


def _with_neighbours(module: ModuleType, found: set[Path]) -> set[Path]:
    """A lone module's file, and those of the modules beside it that it uses."""
    found.add(path := Path(str(module.__file__)))
    for value in list(vars(module).values()):
        used = value if isinstance(value, ModuleType) else sys.modules.get(str(getattr(value, "__module__", "")))
        file = Path(getattr(used, "__file__", None) or "/")
        if used is not None and file.parent == path.parent and file not in found:
            _with_neighbours(used, found)
    return found


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "nlusift"


def _subclasses(kind: type[T]) -> Iterator[type[T]]:
    """The latest first, as a class that was defined again should win."""
    for child in reversed(kind.__subclasses__()):
        yield child
        yield from _subclasses(child)


@contextlib.contextmanager
def _shown(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(f"{what} cannot be imported: {type(error).__name__}: {error}") from error
