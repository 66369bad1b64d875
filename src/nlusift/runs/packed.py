"""Many runs' records and counts in one file, `runs.zip`, as the published tables keep them.

`records.jsonl` has a line for each job: its folder's name, its record, and the Parquet member that holds its counts.
Jobs whose counts have one shape share a member and take turns row by row. They mostly agree on an utterance, so that
order compresses best.
"""

import functools
import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from nlusift.atomic import atomic
from nlusift.errors import UserError
from nlusift.runs.record import COUNTS_FILE, Record
from nlusift.stored import FORMAT_VERSION

PACK_FILE = "runs.zip"
_RECORDS = "records.jsonl"


@dataclass(frozen=True)
class Result:
    """What a job leaves for reports."""

    record: Record
    counts: pl.DataFrame | None

    @classmethod
    def read(cls, folder: Path) -> Self:
        record, path = Record.read(folder), folder / COUNTS_FILE
        try:
            counts = pl.read_parquet(path.read_bytes()) if path.exists() else None
            return cls(record, None if counts is None else counts.cast({"test_set": pl.String}))
        except pl.exceptions.PolarsError:
            raise UserError(f"{path} is damaged. Run the job again.") from None

    def write_counts(self, folder: Path) -> None:
        if self.counts is not None:
            with atomic(folder / COUNTS_FILE) as draft:
                self.counts.write_parquet(draft, compression_level=15, statistics=False)


def find_result(folder: Path) -> Result | None:
    """A job's result, from its folder or else from the pack beside where that folder would be."""
    return Result.read(folder) if (folder / Record.FILE).exists() else read_pack(folder.parent).get(folder.name)


def read_pack(folder: Path) -> Mapping[str, Result]:
    """The packed results by job; none, if the folder has no pack."""
    path = folder / PACK_FILE
    if not path.is_file():
        return {}
    state = path.stat()
    return _read(path.absolute(), (state.st_ino, state.st_mtime_ns, state.st_size))


@functools.lru_cache(maxsize=2)
def _read(path: Path, version: tuple[int, ...]) -> dict[str, Result]:
    try:
        with zipfile.ZipFile(path) as pack:
            lines = [json.loads(line) for line in pack.read(_RECORDS).splitlines()]
            members = {name: pl.read_parquet(pack.read(name)) for name in pack.namelist() if name != _RECORDS}
        if any(line["record"]["format_version"] > FORMAT_VERSION for line in lines):
            raise UserError(f"{path} was written by a newer nlusift. Upgrade to read it.")
        return {line["job"]: Result(Record.model_validate(line["record"]), _counts(line, members)) for line in lines}
    except (zipfile.BadZipFile, zlib.error, pl.exceptions.PolarsError, ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged or was not written by nlusift. Restore it, or publish again.") from None


def _counts(line: Mapping[str, Any], members: Mapping[str, pl.DataFrame]) -> pl.DataFrame | None:
    return members[line["counts"]].gather_every(line["jobs"], line["turn"]) if "counts" in line else None


def write_pack(results: Mapping[str, Result], folder: Path) -> None:
    """The same results give the same bytes, so that version control sees no change where there is none."""
    lines: dict[str, dict[str, Any]]
    lines = {job: {"job": job, "record": results[job].record.model_dump(mode="json")} for job in sorted(results)}
    shapes: dict[tuple[int, str], dict[str, pl.DataFrame]] = defaultdict(dict)
    for job in lines:
        if (counts := results[job].counts) is not None:
            shapes[len(counts), str(counts.schema)][job] = counts
    with atomic(folder / PACK_FILE) as draft, zipfile.ZipFile(draft, "w") as pack:
        for number, frames in enumerate(shapes.values()):
            name, rows, content = f"counts-{number}.parquet", pl.concat(frames.values()), io.BytesIO()
            in_turns = rows[np.arange(len(rows)).reshape(len(frames), -1).T.ravel()]
            in_turns.write_parquet(content, compression_level=19, statistics=False, row_group_size=max(len(rows), 1))
            pack.writestr(zipfile.ZipInfo(name), content.getvalue(), zipfile.ZIP_DEFLATED)
            for turn, job in enumerate(frames):
                lines[job] |= {"counts": name, "jobs": len(frames), "turn": turn}
        text = "".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines.values())
        pack.writestr(zipfile.ZipInfo(_RECORDS), text, zipfile.ZIP_DEFLATED, 9)
