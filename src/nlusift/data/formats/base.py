"""What a format is, and which one a path has."""

import functools
import importlib
import itertools
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from nlusift.data.formats.columns import Columns
from nlusift.data.formats.streams import suffix
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

Located = tuple[int, Utterance]
"""An utterance after the number of its line, or of whatever the format's `unit` is."""

BATCH_ROWS = 20_000
LABELS = dict.fromkeys(("text", "intent", "domain"), pl.String)


class Format(ABC):
    """A way to store utterances. It needs only `read`; the other methods make it writable or quicker."""

    name: str
    suffixes: tuple[str, ...] = ()
    unit = "line"
    one_project = False
    """Whether files that are read together are one data set, so that slots in any say that all were marked."""

    def claims(self, path: Path) -> bool:
        """Whether a path is of this format whatever its suffix says."""
        return False

    def holds_utterances(self, path: Path) -> bool:
        """Whether a file that a folder or a pattern brought along is meant as data."""
        return True

    @abstractmethod
    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        """Every row, labelled or not."""

    def unread(self, path: Path) -> list[str]:
        """What a file holds besides utterances."""
        return []

    def marks_slots(self, path: Path, columns: Columns) -> bool:
        """Whether any row has slots, or says that it has none."""
        return any(row.slots_marked for _, row in self.read(path, columns))

    def scan(self, path: Path, columns: Columns) -> Iterator[pl.DataFrame]:
        """The `LABELS` of the rows that `read` gives, in batches."""
        rows = self.read(path, columns)
        while batch := list(itertools.islice(rows, BATCH_ROWS)):
            yield labels_frame(batch)

    def take(self, path: Path, columns: Columns, wanted: Collection[int]) -> Iterator[Located]:
        """The rows at some positions, in the file's order."""
        return (row for position, row in enumerate(self.read(path, columns)) if position in wanted)

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        """Write as much of the rows as the format holds; raise `ValueError` for a row that it cannot hold at all."""
        raise NotImplementedError

    @property
    def writable(self) -> bool:
        return type(self).write is not Format.write


def labels_frame(rows: Iterable[Located]) -> pl.DataFrame:
    return pl.DataFrame([(row.text, row.intent, row.domain) for _, row in rows], schema=LABELS, orient="row")


def broken(path: Path, number: int, cause: object, unit: str = "line") -> UserError:
    return UserError(f"{path}, {unit} {number}: {cause}")


@functools.cache
def formats() -> list[Format]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [importlib.import_module(f"{__package__}.{name}") for name in names]
    return [module.FORMAT for module in modules if hasattr(module, "FORMAT")]


def find_format(path: Path) -> Format | None:
    claimed = (each for each in formats() if each.claims(path))
    named = (each for each in formats() if suffix(path) in each.suffixes and not path.is_dir())
    return next(itertools.chain(claimed, named), None)


def format_of(path: Path) -> Format:
    if found := find_format(path):
        return found
    known = ", ".join(sorted(name for each in formats() for name in each.suffixes))
    raise UserError(f"{path}: its name does not tell its format. Use one of {known}, or a folder with seq.in.")
