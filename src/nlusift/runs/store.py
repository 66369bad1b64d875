"""Stages computed once, and kept under a hash of their inputs."""

import errno
import hashlib
import json
import logging
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from nlusift.atomic import atomic, file_hash
from nlusift.errors import UserError
from nlusift.plugins import code_of
from nlusift.settings import Settings

log = logging.getLogger(__name__)

_DIGEST_LENGTH = 24
_KEY = re.compile(rf".+-[0-9a-f]{{{_DIGEST_LENGTH}}}")


@dataclass(frozen=True)
class StoredStage:
    path: Path
    seconds: float
    """What it took when it was computed."""
    cached: bool


@dataclass(frozen=True)
class Entry:
    """A stage's footprint on disk."""

    key: str
    size: int
    finished: bool
    last_used: float

    @property
    def name(self) -> str:
        return self.key.rpartition("-")[0]


class _Manifest(BaseModel):
    """Written last, so a stage without one was interrupted."""

    seconds: float
    files: dict[str, tuple[int, str]]


class Store:
    """A folder per stage, holding its `out/`, its `manifest.json` and, while unfinished, its `scratch/`."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = Path(root or os.environ.get("NLUSIFT_STORE") or "outputs/store").expanduser().absolute()

    @staticmethod
    def key(name: str, version: int | str, inputs: Mapping[str, Any]) -> str:
        """Name a stage by its inputs: JSON values, and `Settings`, whose class and outside code count too."""
        code = {key: code_of(type(value)) for key, value in inputs.items() if isinstance(value, Settings)}
        text = json.dumps([version, to_jsonable_python(dict(inputs)), code], sort_keys=True)
        return f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]}"

    def has(self, key: str) -> bool:
        return self.find(key) is not None

    def find(self, key: str) -> StoredStage | None:
        """The stage, if it is finished and every byte is as it was written."""
        out = self.root / key / "out"
        try:
            manifest = _Manifest.model_validate_json(self._manifest(key).read_bytes())
            return StoredStage(out, manifest.seconds, cached=True) if manifest.files == _fingerprints(out) else None
        except (FileNotFoundError, ValueError):
            return None

    def stage(self, key: str, compute: Callable[[Path, Path], None]) -> StoredStage:
        """Fetch a stage, or have `compute(out, scratch)` fill `out`. `scratch` outlives any failure."""
        if found := self.find(key):
            self._touch(key)
            return found
        with self._lock(key):
            return self.find(key) or self._compute(key, compute)

    def entries(self) -> Iterator[Entry]:
        for lock in sorted(self.root.glob("locks/*")):
            folder = self.root / lock.name
            if _KEY.fullmatch(lock.name) and folder.is_dir():
                size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
                yield Entry(lock.name, size, self._manifest(lock.name).exists(), folder.stat().st_mtime)

    def remove(self, key: str) -> bool:
        """Delete a stage, unless a job is computing it."""
        try:
            with self._lock(key).acquire(blocking=False):
                self._manifest(key).unlink(missing_ok=True)
                shutil.rmtree(self.root / key)
        except Timeout:
            return False
        return True

    def _compute(self, key: str, compute: Callable[[Path, Path], None]) -> StoredStage:
        out, scratch = self.root / key / "out", self.root / key / "scratch"
        if self._manifest(key).exists():
            log.warning("The stored stage %s is damaged; computing it again.", key)
            self._manifest(key).unlink()
        shutil.rmtree(out, ignore_errors=True)
        start = time.perf_counter()
        try:
            out.mkdir(parents=True)
            scratch.mkdir(exist_ok=True)
            compute(out, scratch)
            manifest = _Manifest(seconds=time.perf_counter() - start, files=_fingerprints(out))
            with atomic(self._manifest(key)) as draft:
                draft.write_text(manifest.model_dump_json(), encoding="utf-8")
        except Exception as error:
            shutil.rmtree(out, ignore_errors=True)
            if disk_is_full(error):
                raise UserError(
                    f"The disk that holds {self.root} is full. Free space (see `nlusift store --help`) or name "
                    "another store=, then run the same command: finished stages are kept."
                ) from error
            raise
        shutil.rmtree(scratch, ignore_errors=True)
        return StoredStage(out, manifest.seconds, cached=False)

    def _touch(self, key: str) -> None:
        if os.access(self.root / key, os.W_OK):
            os.utime(self.root / key)

    def _manifest(self, key: str) -> Path:
        return self.root / key / "manifest.json"

    def _lock(self, key: str) -> FileLock:
        return FileLock(self.root / "locks" / key)


def _fingerprints(folder: Path) -> dict[str, tuple[int, str]]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): (path.stat().st_size, file_hash(path)) for path in files}


def disk_is_full(error: BaseException | None) -> bool:
    """By the message, since safetensors, polars and torch wrap the system's error in their own."""
    if error is None or isinstance(error, UserError):
        return False
    reasons = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
    return any(reason in str(error) for reason in reasons) or disk_is_full(error.__context__)
