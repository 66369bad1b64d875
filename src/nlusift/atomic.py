"""Outputs that appear whole or not at all."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from nlusift.errors import UserError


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


def refuse_overwrite(out: Path, inputs: Iterable[Path]) -> None:
    """Stop an output from taking the place of an input."""
    for source in inputs:
        if out.exists() and source.exists() and out.samefile(source):
            raise UserError(f"{out} is also an input. Give out= another name; nothing was written.")
