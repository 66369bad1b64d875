"""The formats that there are, and which one a path has."""

import functools
import importlib
import pkgutil
from pathlib import Path

from nlusift import plugins
from nlusift.data.formats.archive import Archive
from nlusift.data.formats.base import Format
from nlusift.data.formats.exports import peek_json
from nlusift.data.formats.streams import has_suffix
from nlusift.errors import UserError


@functools.cache
def formats() -> list[Format]:
    """Those of installed plugins, then the `FORMAT` or `FORMATS` of each module here."""
    outside = []
    for name, named in plugins.installed("formats").items():
        outside.append(named() if isinstance(named, type) and issubclass(named, Format) else named)
        if not isinstance(outside[-1], Format):
            raise UserError(f"The plugin {name}, an entry point of nlusift.formats, should name a Format.")
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [importlib.import_module(f"{__package__}.{name}") for name in names]
    single = [module.FORMAT for module in modules if hasattr(module, "FORMAT")]
    several = [each for module in modules for each in getattr(module, "FORMATS", ())]
    return [*outside, *single, *several, Archive(find_format)]


def named_format(path: Path, among: list[Format]) -> Format | None:
    """The format with the longest suffix that ends a file's name."""
    fitting = [(len(name), each) for each in among for name in each.suffixes if has_suffix(path, name)]
    return max(fitting, key=lambda pair: pair[0])[1] if fitting and not path.is_dir() else None


def find_format(path: Path) -> Format | None:
    """The format that knows a path by its content, or else by its name."""
    peek_json.cache_clear()
    claiming = [each for each in formats() if each.claims(path)]
    peek_json.cache_clear()
    claiming = [each for each in claiming if not each.general] or claiming
    if len(claiming) > 1 and type(claiming[0]).__module__.startswith(f"{__package__}."):
        raise UserError(
            f"{path} could be {' or '.join(each.name for each in claiming)}. "
            "Keep one kind of data in it, and the other in a file or a folder of its own."
        )
    return claiming[0] if claiming else named_format(path, formats())


def format_of(path: Path) -> Format:
    if found := find_format(path):
        return found
    known = ", ".join(sorted(name for each in formats() for name in each.suffixes if name.count(".") == 1))
    raise UserError(f"{path}: its name does not tell its format. Use one of {known}, or a folder with seq.in.")
