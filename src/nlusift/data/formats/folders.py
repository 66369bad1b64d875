"""Which files of a folder or an archive are utterances."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path

from nlusift.data.formats import plain, seq
from nlusift.data.formats.base import Format
from nlusift.data.formats.columns import USUAL, candidates
from nlusift.data.formats.table import Table
from nlusift.errors import UserError

Finder = Callable[[Path], Format | None]

_RASA_SETTINGS = ("config.yml", "config.yaml", "nlu_config.yml", "domain.yml")
_RASA_DATA = ("nlu.md", "nlu.yml", "nlu.json", "data")


def walk(paths: Iterable[Path], find: Finder, unopened: Container[Path] = ()) -> Iterator[Path]:
    """The files under some paths, and the folders that are one data set, such as an agent's."""
    for path in paths:
        if path.name.startswith("~$"):  # Excel's lock on an open workbook
            continue
        if not path.is_dir() or path in unopened or find(path):
            yield whole(path)
        elif (path / "data").is_dir() and any((path / name).is_file() for name in _RASA_SETTINGS):
            # The rest of a Rasa project has utterances that are not for training: its tests and their results.
            own = [each for name in _RASA_DATA if (each := path / name).is_file() or each.is_dir()]
            yield from walk(own, find, unopened)
        else:
            # A Rasa 1 model keeps a copy of its training data.
            skipped = "models" if any((path / name).is_file() for name in _RASA_SETTINGS) else None
            children = sorted(
                each for each in path.iterdir() if not each.name.startswith((".", "__")) and each.name != skipped
            )
            yield from walk(children, find, unopened)


def whole(path: Path) -> Path:
    """One of a seq.in folder's files stands for the folder."""
    return path.parent if path.name in seq.FILES and seq.FORMAT.claims(path.parent) else path


def data_among(paths: Sequence[Path], find: Finder) -> tuple[dict[Path, Format], list[str]]:
    """The paths that hold utterances, each with its format, and the names of the others."""
    data = {path: kind for path in paths if (kind := find(path)) and kind.holds_utterances(path)}
    if any(kind.one_project for kind in data.values()):
        # Beside an assistant's own files, a table without texts is its knowledge, and a list is a lookup.
        data = {path: kind for path, kind in data.items() if not _is_knowledge(path, kind)}
    # Beside other data, plain text is a README or a list of requirements, and a zip is a copy.
    loose = {path: kind for path, kind in data.items() if kind is not plain.FORMAT}
    data = {path: kind for path, kind in loose.items() if ".zip" not in kind.suffixes} or loose or data
    return data, sorted(path.name for path in paths if path not in data)


def _is_knowledge(path: Path, kind: Format) -> bool:
    if path.parent.name.startswith("lookup"):
        return True
    try:
        first = next(kind.batches(path, USUAL), None) if isinstance(kind, Table) else None
    except UserError:
        return False
    return first is not None and not candidates("text", first.columns, USUAL)
