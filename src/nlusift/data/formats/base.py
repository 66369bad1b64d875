"""What a format is."""

import contextlib
import itertools
import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path

import polars as pl

from nlusift.data.formats.columns import USUAL, Columns
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

Located = tuple[int, Utterance]
"""An utterance after the number of its line, or of whatever the format's `unit` is."""

Choices = Mapping[str, Sequence[str]]
"""The values to offer a person who labels, by column: `{"intent": [...]}`."""

BATCH_ROWS = 20_000
LABELS = dict.fromkeys(("text", "intent", "domain"), pl.String)

logger = logging.getLogger(__name__)

_FAULTS: ContextVar[list[str] | None] = ContextVar("faults", default=None)
_NOTES: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class Format(ABC):
    """A way to store utterances. It needs only `read`; the other methods make it writable or quicker."""

    name: str
    suffixes: tuple[str, ...] = ()
    unit = "line"
    one_project = False
    """Whether files that are read together are one data set, so that slots in any say that all were marked."""
    general = False
    """Whether its claim to a path yields to any other format's."""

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

    def synonyms(self, path: Path) -> Iterable[tuple[str, str]]:
        """Each text that the file's lists of synonyms give a value, with that value."""
        return ()

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        """Whether a row without an intent is normal here, as in a labelling tool's export, and not a mistake."""
        return False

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

    def write_for_labelling(self, rows: Sequence[Utterance], path: Path, choices: Choices) -> None:
        """Write the rows with values to choose from, if the format has a place for them."""
        self.write(rows, path)

    def as_stored(self, rows: Sequence[Utterance], path: Path, columns: Columns) -> list[Utterance]:
        """What `read` would give for each row once `amend` has added it, where an export keeps it as a template."""
        return list(rows)

    def amend(
        self, source: Path, out: Path, added: Sequence[Utterance], removed: Collection[int], columns: Columns = USUAL
    ) -> None:
        """Copy an export to the new path `out`, with rows added and without those at some positions of `read`.

        All else stays as it is. Raises `ValueError` for a row that the export cannot hold.
        """
        raise NotImplementedError

    @property
    def writable(self) -> bool:
        return type(self).write is not Format.write

    @property
    def amendable(self) -> bool:
        return type(self).amend is not Format.amend


def labels_frame(rows: Iterable[Located]) -> pl.DataFrame:
    return pl.DataFrame([(row.text, row.intent, row.domain) for _, row in rows], schema=LABELS, orient="row")


def broken(path: Path, number: int, cause: object, unit: str = "line") -> UserError:
    return UserError(f"{path}, {unit} {number}: {cause}")


def reject(path: Path, number: int, cause: object, unit: str = "line") -> None:
    """Stop at a row that cannot be read, unless within `skipping_bad_rows`."""
    error, faults = broken(path, number, cause, unit), _FAULTS.get()
    if faults is None:
        raise error from None
    if str(error) not in faults:
        faults.append(str(error))


def note(path: Path, sentence: str) -> None:
    """Tell the user of rows that a reader left out or filled in: by a warning, unless within `collecting_notes`."""
    if (notes := _NOTES.get()) is None:
        logger.warning(f"{path}: {sentence}")
    else:
        notes.append(f"{path}: {sentence}")


def skipping_bad_rows() -> contextlib.AbstractContextManager[list[str]]:
    """Within it, readers pass over a row that they cannot read, and add its place and cause to the list."""
    return _collecting(_FAULTS)


def collecting_notes() -> contextlib.AbstractContextManager[list[str]]:
    return _collecting(_NOTES)


@contextlib.contextmanager
def _collecting(variable: ContextVar[list[str] | None]) -> Iterator[list[str]]:
    messages: list[str] = []
    token = variable.set(messages)
    try:
        yield messages
    finally:
        variable.reset(token)
