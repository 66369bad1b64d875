"""Picking the row of highest gain again and again, without scoring the whole pool for each pick.

A row's gain is the sum of its words' weights, and a pick can only lower weights. So a shortlist of all the rows above
some gain, the floor, holds the true best row for as long as its own best stays above that floor. Shortlists nest, each
a fraction of the one that it is drawn from, and the outermost is drawn from disk.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from nlusift.data.split_texts import salts
from nlusift.selection.candidates import Candidates, chain_equals
from nlusift.selection.settings import Ranking

Floats = NDArray[np.float64]
Weigh = Callable[[Floats, Floats], Floats]
"""From the words' g(w, c) and n(w, c) to their weights, which may not rise with n."""

TIE = 1e-12
"""Gains closer than this share are equal. Rounding is far smaller, so the order of a sum cannot decide a pick."""

SHORTLIST_SIZES = (1_000_000, 100_000, 8_000, 600)


def pair_columns(counts: csr_array, *, count_repeats: bool) -> dict[str, pl.Series]:
    """What `pick_by_gain` reads: each row's scored pairs, and a hash of them that is 0 for a row with none."""
    times = counts.data if count_repeats else np.ones_like(counts.data)
    bounds = np.concatenate([[0], np.cumsum(times)])[counts.indptr]
    pairs = np.repeat(counts.indices, times).astype(np.int32)
    lists = pa.LargeListArray.from_arrays(pl.Series(bounds).to_arrow(), pl.Series(pairs).to_arrow())
    signatures = csr_array((times.astype(np.uint64), counts.indices, counts.indptr), shape=counts.shape)
    return {"pairs": pl.Series(lists), "signature": pl.Series(signatures @ salts(counts.shape[1]))}


def pick_by_gain(candidates: Candidates, n: int, weigh: Weigh) -> Ranking:
    return list(_Picker(candidates, n, weigh).picks())


class _Block(NamedTuple):
    pairs: csr_array  # [rows, scored pairs]
    rows: NDArray[np.int64]


class _Picker:
    def __init__(self, candidates: Candidates, n: int, weigh: Weigh) -> None:
        self.candidates, self.weigh = candidates, weigh
        signatures = candidates.spill.column("signature", np.uint64)
        usable = candidates.eligible & (signatures != 0)
        self.quotas = candidates.quotas(n, usable)
        self.left = sum(self.quotas)
        # Rows with the same scored words always tie, so the first stands for them all, offering each in turn.
        first, self.following = chain_equals(signatures, usable)
        del signatures
        self.offered = np.arange(len(first))
        self.offered[~first] = -1
        self.scores = np.array(list(candidates.evidence.scores.values()), dtype=np.float64)
        self.counts = np.ones_like(self.scores)
        self.weights = weigh(self.scores, self.counts).copy()
        self.open_groups = np.array(self.quotas, dtype=bool)

    def picks(self) -> Iterator[tuple[int, float]]:
        return self._pick_above(0.0, self._read_blocks, SHORTLIST_SIZES)

    def _pick_above(
        self, floor: float, blocks: Callable[[], Iterable[_Block]], sizes: tuple[int, ...]
    ) -> Iterator[tuple[int, float]]:
        """Pick among rows that are known to hold every gain above `floor`, until the best is no longer above it."""
        while self.left:
            gains = [self._gains(block) for block in blocks()]
            best = max(part.max(initial=0.0) for part in gains)
            if best * (1 - TIE) <= floor:
                return
            if not sizes:
                [block] = blocks()
                yield self._take(block, gains[0], best)
                continue
            cut = max(floor, min(_about_kth_highest(gains, sizes[0]), best * (1 - 2 * TIE)))
            shortlist = _shortlist(blocks(), gains, cut)
            del gains
            yield from self._pick_above(cut, shortlist.copy, sizes[1:])

    def _read_blocks(self) -> Iterator[_Block]:
        for positions, frame in self.candidates.spill.read("pairs"):
            lists = frame["pairs"].to_arrow()
            pairs, bounds = np.from_dlpack(lists.values), np.from_dlpack(lists.offsets).astype(np.int32)
            matrix = csr_array((np.ones(len(pairs)), pairs, bounds), shape=(len(frame), len(self.scores)))
            yield _Block(matrix, np.arange(positions.start, positions.stop))

    def _gains(self, block: _Block) -> Floats:
        live = (self.offered[block.rows] >= 0) & self.open_groups[self.candidates.groups[block.rows]]
        return np.asarray((block.pairs @ self.weights) * live)

    def _take(self, block: _Block, gains: Floats, best: float) -> tuple[int, float]:
        tied = np.flatnonzero(gains >= best * (1 - TIE))
        index = tied[self.offered[block.rows[tied]].argmin()]
        row = int(self.offered[block.rows[index]])
        self.offered[block.rows[index]] = self.following[row]
        pairs = block.pairs.indices[block.pairs.indptr[index] : block.pairs.indptr[index + 1]]
        self.counts[pairs] += 1
        self.weights[pairs] = self.weigh(self.scores[pairs], self.counts[pairs])
        group = self.candidates.groups[row]
        self.left -= 1
        self.quotas[group] -= 1
        self.open_groups[group] = self.quotas[group] > 0
        return row, float(gains[index])


def _about_kth_highest(gains: list[Floats], k: int) -> float:
    """From a sample: any cut gives the same picks, and a near one as quickly."""
    stride = k // 1000 + 1
    sample = np.concatenate([part[::stride] for part in gains])
    rank = len(sample) - 1 - k // stride
    return float(np.partition(sample, rank)[rank]) if rank >= 0 else 0.0


def _shortlist(blocks: Iterable[_Block], gains: list[Floats], cut: float) -> list[_Block]:
    kept = (np.flatnonzero(part > cut) for part in gains)
    pairs, rows = zip(
        *((block.pairs[some], block.rows[some]) for block, some in zip(blocks, kept, strict=True)), strict=True
    )
    return [_Block(vstack(pairs, format="csr") if len(pairs) > 1 else pairs[0], np.concatenate(rows))]
