"""Outputs that appear whole or not at all."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import xxhash


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name; the file or folder written there takes `path`'s place on success.

    A folder replaces a folder whole, so pass only folders that hold nothing of the user's.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.move(path, Path(scratch, f"{path.name}.old"))
        draft.replace(path)


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()
