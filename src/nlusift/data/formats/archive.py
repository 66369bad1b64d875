"""Zip files, read in place as the folders that they hold."""

import contextlib
import copy
import posixpath
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from nlusift.data.formats.base import Format, Located, note
from nlusift.data.formats.columns import USUAL, Columns, listed
from nlusift.data.formats.exports import AmendableExport
from nlusift.data.formats.folders import Finder, data_among, walk
from nlusift.data.formats.streams import MAX_DOCUMENT
from nlusift.data.formats.votes import agreed, by_task
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

MAX_MEMBERS = 100_000
_MAX_DEPTH = 100


@dataclass(frozen=True, order=True)
class Member:
    """A file or a folder in an archive, with the part of `Path`'s interface that readers use."""

    at: str
    archive: zipfile.ZipFile = field(compare=False)
    files: dict[str, zipfile.ZipInfo] = field(compare=False)
    folders: dict[str, set[str]] = field(compare=False)

    def __truediv__(self, name: str) -> "Member":
        return self._at(posixpath.join(self.at, name))

    def __str__(self) -> str:
        return f"{self.archive.filename}/{self.at}".rstrip("/")

    @property
    def name(self) -> str:
        return posixpath.basename(self.at)

    @property
    def parent(self) -> "Member":
        return self._at(posixpath.dirname(self.at))

    def is_file(self) -> bool:
        return self.at in self.files

    def is_dir(self) -> bool:
        return self.at in self.folders

    def iterdir(self) -> Iterator["Member"]:
        return map(self._at, self.folders[self.at])

    def open(self, mode: str = "rb") -> IO[bytes]:
        try:
            return self.archive.open(self.files[self.at])
        except (RuntimeError, zipfile.BadZipFile):
            raise UserError(f"{self}: it is damaged, or has a password. Unpack the archive, or zip it again.") from None

    def _at(self, at: str) -> "Member":
        return Member(at, self.archive, self.files, self.folders)


class Archive(Format):
    name = "zip"
    suffixes = (".zip",)
    unit = "utterance"

    def __init__(self, find: Finder) -> None:
        self._find = find

    def holds_utterances(self, path: Path) -> bool:
        with contextlib.suppress(UserError), self._parts(path):
            return True
        return False

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        with self._parts(path) as (parts, others):
            if others:
                note(path, f"not taken for utterances, and so passed over: {listed(others)}.")
            rows = (row for part, kind in parts.items() for _, row in kind.read(part, columns))
            if len(parts) > 1 and all(kind.may_lack_labels(part, columns) for part, kind in parts.items()):
                yield from agreed(by_task(rows), path, self.unit)  # doccano has a file an annotator
            else:
                yield from enumerate(rows, 1)

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        with self._parts(path) as (parts, _):
            return any(kind.may_lack_labels(part, columns) for part, kind in parts.items())

    def synonyms(self, path: Path) -> list[tuple[str, str]]:
        with self._parts(path) as (parts, _):
            return [pair for part, kind in parts.items() for pair in kind.synonyms(part)]

    def unread(self, path: Path) -> list[str]:
        with self._parts(path) as (parts, _):
            return [each for part, kind in parts.items() for each in kind.unread(part)]

    def as_stored(self, rows: Sequence[Utterance], path: Path, columns: Columns) -> list[Utterance]:
        with self._parts(path) as (parts, _):
            part, kind = next(iter(parts.items()))
            return kind.as_stored(rows, part, columns)

    def amend(
        self, source: Path, out: Path, added: Sequence[Utterance], removed: Collection[int], columns: Columns = USUAL
    ) -> None:
        with self._parts(source) as (parts, _), zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
            (part, kind), *others = parts.items()
            if others or not isinstance(kind, AmendableExport):
                raise ValueError("only the zip of one Dialogflow, Lex, CLU or Watson export can be changed. Unpack it.")
            changes = {
                cast(Member, each).at: data for each, data in kind.changes(part, added, removed, columns).items()
            }
            old = cast(Member, part).archive
            for info in old.infolist():
                with old.open(info) as content, new.open(copy.copy(info), "w") as target:
                    if (name := _name(info)) in changes:
                        target.write(changes.pop(name))
                    else:
                        shutil.copyfileobj(content, target)
            for name, data in changes.items():
                new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

    @contextlib.contextmanager
    def _parts(self, path: Path) -> Iterator[tuple[dict[Path, Format], list[str]]]:
        """The files and folders of utterances, each with its format, and the names of the other files."""
        try:
            with zipfile.ZipFile(path) as archive:
                root = cast(Path, _root(archive, path))
                parts, others = data_among(list(walk([root], self._inner)), self._inner)
                if not parts:
                    raise UserError(f"{path} holds no file of utterances in a known format; it has {listed(others)}.")
                yield parts, others
        except zipfile.BadZipFile:
            raise UserError(f"{path}: not a readable zip file. Download or pack it again.") from None

    def _inner(self, path: Path) -> Format | None:
        """An archive in an archive is not opened."""
        return None if (found := self._find(path)) is self else found


def _root(archive: zipfile.ZipFile, path: Path) -> Member:
    files = {_name(info): info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))}
    too_deep = any(name.count("/") > _MAX_DEPTH for name in files)
    if too_deep or len(files) > MAX_MEMBERS or sum(info.file_size for info in files.values()) > MAX_DOCUMENT:
        raise UserError(
            f"{path}: more than an archive's limit of {MAX_MEMBERS:,} files, {_MAX_DEPTH} levels of folders or "
            f"{MAX_DOCUMENT:,} bytes unpacked. Unpack it."
        )
    folders: dict[str, set[str]] = defaultdict(set, {"": set()})
    for name in files:
        while name:
            folders[parent := posixpath.dirname(name)].add(name)
            name = parent
    return Member("", archive, files, dict(folders))


def _name(info: zipfile.ZipInfo) -> str:
    """Windows' own archiver may write backslashes."""
    return "/".join(part for part in info.filename.replace("\\", "/").split("/") if part not in ("", "."))
