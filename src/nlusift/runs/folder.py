"""A job's folder, in which nlusift replaces its own files and no others."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from nlusift.atomic import atomic
from nlusift.attribution.attributed import ATTRIBUTIONS_FILE
from nlusift.attribution.word_scores import SCORES_FILE
from nlusift.errors import UserError
from nlusift.runs.record import COUNTS_FILE, MINED_FILE, PICKS_FILE, SANITIZED_FILE, VOCABULARY_FILE, Record

_PAGE = "index.html"
_OUTPUTS = (
    *(Record.FILE, COUNTS_FILE, _PAGE, "model", "predictions"),
    *(ATTRIBUTIONS_FILE, SCORES_FILE, PICKS_FILE, VOCABULARY_FILE, SANITIZED_FILE, MINED_FILE),
)


class JobFolder:
    """`.nlusift/` inside it lists the files that a job wrote, and holds the next job's draft."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._own = path / ".nlusift"
        self._list = self._own / "files.json"

    def record(self) -> Record | None:
        try:
            return Record.read(self.path)
        except (FileNotFoundError, UserError):
            return None

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse a folder in which a job would replace a user's file, or one of its own inputs."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file; out= takes a folder. Nothing was written.")
        written = self._written()
        for name in _OUTPUTS:
            if (self.path / name).exists() and not any(Path(own).parts[0] == name for own in written):
                raise UserError(
                    f"{self.path / name} was not written by an nlusift run, and this one could replace it. "
                    "Give out= another folder; nothing was written."
                )
        own = {(self.path / part).resolve() for name in written for part in (name, Path(name).parts[0])}
        for source in inputs:
            if os.path.lexists(source) and Path(source).resolve() in own:
                raise UserError(f"{source} is an input, and this run would replace it. Give out= another folder.")

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to work in, while the last run's files stay as they are. Other jobs wait their turn."""
        draft = self._own / "draft"
        with FileLock(self._own / "lock"):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def replace(self, record: Record, draft: Path | None) -> None:
        """Swap the last run's files for the draft's. The record goes first and comes last, so it vouches for them."""
        old = self._written()
        new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()} if draft else set()
        for name in new - old:
            if (self.path / name).exists():
                raise UserError(f"{self.path / name} is in the way of this run's file of that name; move it.")
        self._remember(old | new)
        self.forget_record()
        for name in old:
            (self.path / name).unlink(missing_ok=True)
        for parent in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
            with contextlib.suppress(OSError):  # It stays if it holds something of the user's.
                (self.path / parent).rmdir()
        for name in new:
            assert draft is not None
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(self.path / name)
        self._remember(new)
        record.write(self.path)

    def forget_record(self) -> None:
        (self.path / Record.FILE).unlink(missing_ok=True)

    def _written(self) -> set[str]:
        try:
            names = json.loads(self._list.read_bytes())
        except (FileNotFoundError, ValueError):
            return set()
        return {name for name in names if not Path(name).is_absolute() and ".." not in Path(name).parts}

    def _remember(self, names: set[str]) -> None:
        with atomic(self._list) as draft:
            draft.write_text(json.dumps(sorted(names | {Record.FILE, _PAGE})), encoding="utf-8")
