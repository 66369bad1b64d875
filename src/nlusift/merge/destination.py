"""Where merged data goes: over itself, into a copy of the file or the project, or into another format."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nlusift.atomic import atomic
from nlusift.data.formats import check_writable
from nlusift.data.formats.registry import formats, named_format
from nlusift.errors import UserError
from nlusift.outputs import guard, keeping_previous

_NOT_COPIED = frozenset({".git", ".venv", "venv", ".rasa", "__pycache__", "node_modules"})


@dataclass(frozen=True)
class Destination:
    source: Path | None = None
    """The file or folder that is copied to `out`. Without one, `out` gets the rows in its own format."""
    out: Path | None = None
    """None for in place."""

    @classmethod
    def choose(cls, folder: Path | None, paths: Sequence[Path], out: Path | None) -> Self:
        """`folder` is the training data as the user named it, if that is one folder."""
        if out is None:
            return cls(folder)
        if any(out.exists() and out.samefile(path) for path in [*paths, *([folder] if folder else [])]):
            raise UserError(f"{out} is the training data. To change it, give in_place=true in place of out=.")
        guard(out, inputs=paths)
        if folder and named_format(out, formats()) is None and out.suffix != ".zip":
            if out.is_file():
                raise UserError(f"{out} is a file, and a copy of {folder} needs a folder. Nothing was written.")
            return cls(folder, out)
        source = paths[0]
        if len(paths) == 1 and source.is_file() and _suffix(out) == _suffix(source) and not out.is_dir():
            return cls(source, out)
        check_writable(out)
        return cls(out=out)

    def of(self, path: Path) -> Path:
        """Where a training file's rows will be."""
        if self.out is None:
            return path
        return self.out / path.relative_to(self.source) if self.source else self.out

    def commit(self, drafts: Mapping[Path, Path]) -> None:
        """Put the edited files, given by the paths of their originals, in their places."""
        if self.source is None or self.out is None:
            for path, draft in drafts.items():
                _put(draft, path)
        elif self.source.is_file():
            with keeping_previous(self.out):
                _put(drafts.get(self.source, self.source), self.out)
        else:
            self._copy_folder(self.source, self.out, drafts)

    def _copy_folder(self, source: Path, out: Path, drafts: Mapping[Path, Path]) -> None:
        files = {out / path.relative_to(source): origin for path, origin in _files(source, drafts, out)}
        for path, origin in files.items():
            is_ours = path.name.endswith(".settled.jsonl")
            if path.exists() and not is_ours and not (path.is_file() and path.read_bytes() == origin.read_bytes()):
                raise UserError(
                    f"{path} exists and would be replaced. Give out= a new folder, or go on from this one with "
                    f"train={out} in_place=true. Nothing was written."
                )
        for path, origin in files.items():
            if not path.exists():
                _put(origin, path)


def _files(
    path: Path, drafts: Mapping[Path, Path], out: Path, origin: Path | None = None
) -> Iterator[tuple[Path, Path]]:
    """Each file under a path, and the file that has its content once the drafts stand in."""
    origin = drafts.get(path, origin or path)
    if origin.is_file():
        yield path, origin
    elif origin.is_dir() and origin.resolve() != out.resolve():
        for child in sorted(origin.iterdir()):
            loops = child.is_symlink() and origin.resolve().is_relative_to(child.resolve())
            if child.name not in _NOT_COPIED and not loops:
                yield from _files(path / child.name, drafts, out, child)


def _put(origin: Path, path: Path) -> None:
    """Give a file, or each file of a folder, new content. Links and permissions stay."""
    if origin.is_dir():
        for child in origin.iterdir():
            _put(child, path / child.name)
    elif not path.is_file() or path.read_bytes() != origin.read_bytes():
        with atomic(path.resolve()) as draft:
            shutil.copyfile(origin, draft)
            shutil.copymode(path if path.exists() else origin, draft)


def _suffix(path: Path) -> list[str]:
    suffixes = [suffix.replace(".yaml", ".yml") for suffix in map(str.lower, path.suffixes)]
    return suffixes[-2:] if suffixes[-1:] == [".gz"] else suffixes[-1:]
