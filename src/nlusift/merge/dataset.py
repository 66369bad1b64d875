"""A set of data files, and edited drafts of them that are checked by reading them back."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from nlusift.data.duplicates import dedup_key
from nlusift.data.formats import Columns, format_of, read_located
from nlusift.data.formats.annotations import cut_at_slots, word_spans
from nlusift.data.formats.base import collecting_notes
from nlusift.data.labels import OUT_OF_SCOPE, IntentSpellings, is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans
from nlusift.errors import UserError
from nlusift.merge.answers import Answer
from nlusift.merge.editors import editor_of
from nlusift.merge.editors.edits import Edits

MAX_REFUSED = 25
"""When a file refuses more rows than this, the fault is the file's and not theirs."""


@dataclass(frozen=True, eq=False)
class Stored:
    path: Path
    position: int
    row: Utterance


@dataclass(frozen=True, eq=False)
class Change:
    """A row added (no `old`), corrected, or removed (no `new`)."""

    answer: Answer
    old: Stored | None
    new: Utterance | None


@dataclass
class Drafts:
    files: dict[Path, Path] = field(default_factory=dict)
    """The edited copy of each file that changes."""
    refused: dict[Change, str] = field(default_factory=dict)
    slots_lost: int = 0


def keys_once_stored(row: Utterance) -> set[str]:
    """A row's `dedup_key`, and those that it would have in a format that splits its text at slots or into tokens."""
    splits = (cut_at_slots(spans(row.text), row) for spans in (word_spans, token_spans))
    return {dedup_key(row.text), *(dedup_key(" ".join(row.text[slice(*span)] for span in each)) for each in splits)}


def marks_of(row: Utterance) -> list[tuple[str, int, str]]:
    """A row's slots, however its text is spaced."""
    squeezed = ((slot.type, row.text[: slot.start].split(), row.value(slot).split()) for slot in row.slots)
    return sorted((kind, len("".join(before)), "".join(value)) for kind, before, value in squeezed)


class Dataset:
    def __init__(self, paths: Sequence[Path], columns: Columns) -> None:
        self.columns = columns
        self.located = read_located(paths, columns)
        none = IntentSpellings(row.intent for located in self.located.values() for _, row in located).out_of_scope
        self.stored = [
            Stored(path, position, replace(row, intent=none) if row.no_intent and row.intent is None else row)
            for path, located in self.located.items()
            for position, (_, row) in enumerate(located)
        ]
        homes = Counter((each.row.intent, each.path) for each in self.stored)
        self._home = {intent: path for (intent, path), _ in reversed(homes.most_common())}
        intents = Counter(path for _, path in homes)
        self.main = max(self.located, key=lambda path: (intents[path], len(self.located[path])))
        """The file with the most intents, which takes the new ones."""

    def home_of(self, row: Utterance) -> Path:
        """The file that a new row goes to."""
        return self._home.get(row.intent, self.main)

    def rows_after(self, changes: Sequence[Change]) -> list[Utterance]:
        """Every row, with the added ones after the last of their intent."""
        outcome = {change.old: change.new for change in changes if change.old}
        rows = list(filter(None, (outcome.get(each, each.row) for each in self.stored)))
        last = {row.intent: position for position, row in enumerate(rows)}
        added = [change.new for change in changes if change.new and not change.old]
        placed = [*enumerate(rows), *((last.setdefault(row.intent, len(rows) + len(last)), row) for row in added)]
        return [row for _, row in sorted(placed, key=lambda pair: pair[0])]

    def drafts(self, changes: Sequence[Change], scratch: Path) -> Drafts:
        """Make the changes in copies of the files. Those that a file cannot hold are found by halving, and left out."""
        try:
            return self._write(changes, scratch)
        except _Refused:
            refused: dict[Change, str] = {}
            self._find_refused(changes, scratch, refused)
        try:
            drafts = self._write([change for change in changes if change not in refused], scratch)
        except _Refused as error:
            raise UserError(f"{error} Nothing was written.") from None
        return Drafts(drafts.files, refused, drafts.slots_lost)

    def _find_refused(self, changes: Sequence[Change], scratch: Path, refused: dict[Change, str]) -> None:
        for half in (changes[: len(changes) // 2], changes[len(changes) // 2 :]):
            try:
                with tempfile.TemporaryDirectory(dir=scratch) as trial:
                    self._write(half, Path(trial))
            except _Refused as error:
                if len(half) > 1:
                    self._find_refused(half, scratch, refused)
                elif len(refused) < MAX_REFUSED:
                    refused[half[0]] = str(error)
                else:
                    way_out = "Or give out= a name in another format, such as .jsonl."
                    raise UserError(f"{error} So it is with many rows, and nothing was written. {way_out}") from None

    def _write(self, changes: Sequence[Change], scratch: Path) -> Drafts:
        drafts = Drafts()
        for path, edits in self._edits(changes).items():
            draft = Path(tempfile.mkdtemp(dir=scratch), path.resolve().name if path.is_dir() else path.name)
            try:
                editor_of(path).edit(path, draft, edits, self.columns)
                drafts.slots_lost += _check(edits, draft, self.columns)
            except UnicodeEncodeError as error:
                lacking = error.object[error.start]
                raise _Refused(f"{path} is in an encoding that has no {lacking!r}. Save it as UTF-8.") from None
            except ValueError as error:
                raise _Refused(f"{path} ({format_of(path).name}) cannot hold it: {error}") from None
            if not _same_content(path, draft):
                drafts.files[path] = draft
        return drafts

    def _edits(self, changes: Sequence[Change]) -> dict[Path, Edits]:
        edits: dict[Path, Edits] = {}

        def of(path: Path) -> Edits:
            return edits.setdefault(path, Edits(self.located[path]))

        for change in changes:
            old, new = change.old, change.new
            if old and new and (old.row.intent == new.intent or not editor_of(old.path).by_intent):
                of(old.path).changed[old.position] = new
                continue
            if old:
                of(old.path).removed.add(old.position)
            if new:
                of(self.home_of(new)).added.append(new)
        return edits


class _Refused(Exception):
    """A file cannot take some of the changes."""


def _check(edits: Edits, draft: Path, columns: Columns) -> int:
    """Raise `ValueError` unless a draft has just the rows meant. Returns how many of the edited ones lack a slot."""

    def exactly(row: Utterance) -> tuple[object, ...]:
        return row.text, row.intent, row.domain, *((slot.type, slot.start, slot.end) for slot in row.slots)

    def loosely(row: Utterance) -> tuple[object, ...]:
        outside = is_out_of_scope(row.intent) if row.intent else row.no_intent
        return "".join(row.text.split()), OUT_OF_SCOPE if outside else row.intent

    try:
        with collecting_notes():
            back = [row for _, row in read_located([draft], columns)[draft]]
    except UserError as error:
        raise ValueError(str(error).partition(": ")[2] or error) from None
    untouched = Counter(exactly(row) for position, (_, row) in enumerate(edits.rows) if not edits.touches(position))
    others = []
    for row in back:
        if untouched[key := exactly(row)] > 0:
            untouched[key] -= 1
        else:
            others.append(row)
    meant = [*edits.changed.values(), *edits.added]
    if untouched.total() or Counter(map(loosely, others)) != Counter(map(loosely, meant)):
        raise ValueError("it would not read back as it was given. An out= file such as train.jsonl can.")
    given, kept = (Counter((*loosely(row), *marks_of(row)) for row in rows) for rows in (meant, others))
    return (given - kept).total()


def _same_content(one: Path, other: Path) -> bool:
    if one.is_file():
        return one.read_bytes() == other.read_bytes()
    inside = [sorted(path.relative_to(each) for path in each.rglob("*") if path.is_file()) for each in (one, other)]
    return inside[0] == inside[1] and all(_same_content(one / name, other / name) for name in inside[0])
