"""The one guard on what commands write: no output takes the place of an input, a result or a user's own work."""

import contextlib
import itertools
import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from nlusift.atomic import atomic, file_hash
from nlusift.errors import UserError

log = logging.getLogger(__name__)

_OWN = ".nlusift"
_WAY_OUT = "Give out= another name; nothing was written."
_RESULT_FILES = {
    "result.json": ("result.json", "counts.parquet", "model"),
    "sweep.json": ("sweep.json", "summary.csv", "report.md", "report.tex", "report.html"),
    "manifest.json": ("manifest.json", "out"),
}
"""What belongs to a result in a folder with no list of its files, by the file that marks the folder."""


def guard(*outputs: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse outputs that would replace each other, an input, or a file of a run, a model or another command.

    `inputs` are what the command reads, with patterns expanded.
    """
    named, inputs = [out for out in outputs if out is not None], list(inputs)
    for one, other in itertools.combinations(named, 2):
        if one.resolve() == other.resolve():
            raise UserError(f"Two outputs are both {one}. Give them different names; nothing was written.")
    for out in named:
        _spare_inputs(out, inputs)
        if owner := written_by(out):
            raise UserError(f"{out} belongs to {owner}. {_WAY_OUT}")


def written_by(path: Path) -> str | None:
    """Whose file an existing path is, in words, if it is part of a command's output folder or of a model."""
    if not path.exists():
        return None
    path = path.resolve()
    for folder in path.parents[:3]:
        name = path.relative_to(folder)
        listing = _Listing.read(folder)
        if any(Path(own).is_relative_to(name) for own in listing.files):
            return f"the output of `nlusift {listing.command}` in {folder}"
        for marker, names in _RESULT_FILES.items():
            if name.parts[0] in names and _is_ours(folder / marker):
                return f"the results in {folder}"
    is_model = (path.parent / "config.json").is_file() and any(path.parent.glob("*.safetensors"))
    if (is_model or (path.parent / "nlusift.json").is_file()) and path.suffix in (".json", ".txt", ".safetensors"):
        return f"the model in {path.parent}"
    return None


def listed_files(folder: Path) -> list[str]:
    """The files that a command has written in its output folder."""
    return list(_Listing.read(folder).files)


@contextlib.contextmanager
def keeping_previous(out: Path) -> Iterator[None]:
    """For a file that people work in, such as picks to label: if writing it changes it, the old one is kept."""
    if not out.is_file():
        yield
        return
    backup = _backup_name(out)
    shutil.copy2(out, backup)
    try:
        yield
    finally:
        if file_hash(out) == file_hash(backup):
            backup.unlink()
        else:
            log.warning("The earlier %s is kept as %s.", out, backup.name)


class OutputFolder:
    """A folder in which a command replaces the files that it wrote before, and no others.

    `.nlusift/` inside it lists those files with their hashes, and holds the lock and the next draft.
    """

    def __init__(self, path: Path, command: str, names: Iterable[str], marker: str | None = None) -> None:
        """`names` are the files and folders that the command may write at the top of `path`.

        A folder with no list but with the file `marker` was written by a release that kept none.
        """
        self.path, self._command, self._names, self._marker = path, command, tuple(names), marker

    def check(self, inputs: Iterable[Path | None] = ()) -> None:
        """Call it before any work. `inputs` are as for `guard`."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file; out= takes a folder. Nothing was written.")
        listing, inputs = self._listing(), list(inputs)
        if listing.files and listing.command != self._command:
            raise UserError(f"{self.path} holds the output of `nlusift {listing.command}`. {_WAY_OUT}")
        if not listing.files and (owner := written_by(self.path)):
            raise UserError(f"{self.path} belongs to {owner}. {_WAY_OUT}")
        if self._command != "run" and _is_ours(self.path / "result.json"):
            raise UserError(f"{self.path} holds a run. {_WAY_OUT}")
        # A folder of ours, such as a run's model, is an input as a whole.
        folders = {str(folder) for name in listing.files for folder in Path(name).parents[:-1]}
        for name in (*listing.files, *folders):
            _spare_inputs(self.path / name, inputs)
        for name in self._names:
            if (self.path / name).exists() and not any(Path(own).parts[0] == name for own in listing.files):
                _spare_inputs(self.path / name, inputs)
                raise UserError(
                    f"{self.path / name} was not written by `nlusift {self._command}`, which could replace it. "
                    "Give out= another folder; nothing was written."
                )

    @contextlib.contextmanager
    def writing(self, unchecked: Iterable[str] = ()) -> Iterator[Path]:
        """An empty folder to write in. On success its files take the place of the last ones."""
        with self.draft() as draft:
            yield draft
            self.commit(draft, unchecked=unchecked)

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to work in, while the last files stay as they are. Other writers wait their turn."""
        draft = self.path / _OWN / "draft"
        with FileLock(self.path / _OWN / "lock"):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def commit(self, draft: Path, *, seal: str | None = None, unchecked: Iterable[str] = ()) -> None:
        """Swap the last files for the draft's. A file that the user has edited stays, or is kept under another name.

        `seal` names the file that vouches for the others: it goes first and comes last. `unchecked` names files of
        ours that are written later, such as a page.
        """
        old = self._listing().files
        new: dict[str, str | None] = {
            path.relative_to(draft).as_posix(): file_hash(path) for path in draft.rglob("*") if path.is_file()
        }
        for name in new.keys() - old.keys():
            if (self.path / name).exists():
                raise UserError(f"{self.path / name} is in the way of the new file of that name; move it.")
        listed = new | dict.fromkeys([*unchecked, *filter(None, [seal])])
        _Listing(self._command, listed | old).write(self.path)
        staying = {name for name in sorted(old, key=lambda name: name != seal) if self._retire(name, old, new)}
        for parent in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
            with contextlib.suppress(OSError):  # It stays if it holds something of the user's.
                (self.path / parent).rmdir()
        _Listing(self._command, listed).write(self.path)
        for name in sorted(new.keys() - staying, key=lambda name: name == seal):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(self.path / name)

    def _listing(self) -> "_Listing":
        listing = _Listing.read(self.path)
        if not listing.files and self._marker and (self.path / self._marker).is_file():
            return _Listing(self._command, dict.fromkeys(self._names))
        return listing

    def _retire(self, name: str, old: dict[str, str | None], new: dict[str, str | None]) -> bool:
        """Take one of the last files away, unless it holds edits of the very content that would replace it."""
        path = self.path / name
        if not path.is_file():
            return False
        is_table = path.suffix in (".csv", ".jsonl")
        if (old[name] is None and not is_table) or file_hash(path) in (old[name], new.get(name)):
            path.unlink()
        elif is_table and "/" not in name and old[name] is not None and old[name] == new.get(name):
            log.warning("%s keeps your edits, which the other files do not reflect. Delete it to have it anew.", path)
            return True
        else:
            log.warning("%s had been changed, and is kept as %s.", path, path.rename(_backup_name(path)).name)
        return False


@dataclass(frozen=True)
class _Listing:
    command: str
    files: dict[str, str | None]
    """Each file's hash as it was written, where that is known."""

    @classmethod
    def read(cls, folder: Path) -> "_Listing":
        try:
            stored = json.loads((folder / _OWN / "files.json").read_bytes())
            found = cls("run", dict.fromkeys(stored)) if isinstance(stored, list) else cls(**stored)
        except (OSError, ValueError, TypeError):
            return cls("", {})
        inside = (name for name in found.files if not Path(name).is_absolute() and ".." not in Path(name).parts)
        return cls(found.command, {name: found.files[name] for name in inside})

    def write(self, folder: Path) -> None:
        with atomic(folder / _OWN / "files.json") as draft:
            draft.write_text(json.dumps(vars(self), sort_keys=True), encoding="utf-8")


def _spare_inputs(out: Path, inputs: Iterable[Path | None]) -> None:
    if not out.exists():
        return
    for source in (source for source in inputs if source is not None and source.exists()):
        if out.samefile(source) or source.resolve().is_relative_to(out.resolve()):
            raise UserError(f"{out} is also an input. {_WAY_OUT}")


def _is_ours(marker: Path) -> bool:
    try:
        with marker.open("rb") as stream:
            start = stream.read(40)
    except OSError:
        return False
    return b'"format_version"' in start or start.startswith(b'{"seconds":')


def _backup_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
