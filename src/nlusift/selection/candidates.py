"""A scanned pool: measurements on disk, and a few bytes a row in memory."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.data.utterance import Utterance
from nlusift.selection.evidence import Evidence

Mask = NDArray[np.bool_]

_SORTED_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Spill:
    """The files that hold a pool's measured batches, in order."""

    files: Sequence[Path]
    rows: int

    def read(self, *columns: str) -> Iterator[tuple[slice, pl.DataFrame]]:
        """Each batch's positions in the pool, and its columns."""
        start = 0
        for file in self.files:
            with file.open("rb") as stream:
                frame = pl.read_ipc(stream, columns=list(columns))
            yield slice(start, start + len(frame)), frame
            start += len(frame)

    def column(self, name: str, dtype: type[np.generic]) -> NDArray[Any]:
        values = np.empty(self.rows, dtype=dtype)
        for positions, frame in self.read(name):
            values[positions] = frame[name].to_numpy()
        return values


@dataclass(frozen=True)
class Candidates:
    spill: Spill
    evidence: Evidence
    eligible: Mask
    """The rows that have a class and were not skipped as duplicates."""
    groups: NDArray[np.int32]
    """The group within which each row is ranked: its class under `per_class`, else 0."""
    fetch: Callable[[Sequence[int]], tuple[list[Utterance], list[str]]]
    """The rows at some positions and their classes, at the cost of reading the pool again."""
    counts: NDArray[np.int32] | None = None
    """How often each eligible row occurs in the pool, where duplicates were skipped."""

    def quotas(self, n: int, usable: Mask) -> list[int]:
        """Share n picks among the groups in proportion to their eligible rows."""
        sizes = np.bincount(self.groups[self.eligible]).tolist()
        return apportion(n, sizes, np.bincount(self.groups[usable], minlength=len(sizes)).tolist())

    def lowest(self, values: NDArray[np.floating], n: int) -> list[int]:
        """The n eligible rows of lowest value, lowest first; ties go to the earlier row."""
        chosen: list[int] = []
        for group, quota in enumerate(self.quotas(n, self.eligible)):
            if quota:
                members = self.eligible & (self.groups == group)
                rows = np.flatnonzero(members & (values <= np.partition(values[members], quota - 1)[quota - 1]))
                chosen += rows[np.argsort(values[rows], kind="stable")[:quota]].tolist()
        return sorted(chosen, key=lambda row: (values[row], row))

    def drawn(self, n: int, seed: int) -> list[int]:
        """n eligible rows at random."""
        return self.lowest(self.lots(seed), n)

    def lots(self, seed: int) -> NDArray[np.float64]:
        """A random number from 0 to 1 for each row."""
        # A stream of its own, so that the draw is independent of whatever else the run's seed shuffles.
        return np.random.default_rng([seed, *b"selection"]).random(self.spill.rows)


def apportion(n: int, sizes: Sequence[int], room: Sequence[int]) -> list[int]:
    """Share n among groups in proportion to their sizes, by Sainte-Laguë's method. A full group drops out."""
    quotas = [0] * len(sizes)
    claims = sorted((-float(size), group) for group, size in enumerate(sizes) if room[group])
    for _ in range(min(n, sum(room))):
        _, group = heapq.heappop(claims)
        quotas[group] += 1
        if quotas[group] < room[group]:
            heapq.heappush(claims, (-sizes[group] / (2 * quotas[group] + 1), group))
    return quotas


def chain_equals(hashes: NDArray[np.uint64], among: Mask) -> tuple[Mask, NDArray[np.int64]]:
    """Among some rows: which are the first with their hash, and for each the next row with that hash, or -1."""
    first = among.copy()
    following = np.full(len(hashes), -1)
    for rows, same in _by_hash(hashes, among):
        first[rows[1:][same]] = False
        following[rows[:-1][same]] = rows[1:][same]
    return first, following


def count_equals(hashes: NDArray[np.uint64], among: Mask) -> NDArray[np.int32]:
    """Among some rows: at the first with each hash, the number that have it; elsewhere 0."""
    counts = np.zeros(len(hashes), dtype=np.int32)
    for rows, same in _by_hash(hashes, among):
        if len(rows):
            starts = np.flatnonzero(np.concatenate([[True], ~same]))
            counts[rows[starts]] = np.diff(starts, append=len(rows))
    return counts


def _by_hash(hashes: NDArray[np.uint64], among: Mask) -> Iterator[tuple[NDArray[np.int64], Mask]]:
    """Runs of rows in the order of their hashes, and whether each but the first has the hash of the one before."""
    # Equal hashes fall in the same range, so sorting a range at a time bounds the memory.
    ranges = len(hashes) // _SORTED_AT_ONCE + 1
    for part in range(ranges):
        low, high = (part << 64) // ranges, ((part + 1) << 64) // ranges - 1
        rows = np.flatnonzero(among & (hashes >= low) & (hashes <= high))
        rows = pl.DataFrame({"row": rows, "hash": hashes[rows]}).sort("hash", maintain_order=True)["row"].to_numpy()
        in_order = hashes[rows]
        yield rows, in_order[1:] == in_order[:-1]
