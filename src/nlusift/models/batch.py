"""Utterances packed end to end, with no padding."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from nlusift.models.encoding import Encoded

UNMARKED = -100
"""The tag of a token whose row says nothing about slots."""


@dataclass
class Batch:
    ids: Tensor  # [subwords]
    widths: list[int]  # [windows]
    owners: Tensor  # [windows]: the utterance of each
    size: int
    anchors: Tensor | None  # [tokens]: the subword that carries each token's tag
    token_counts: list[int]  # [size]
    suffix: int = 0
    """How many subwords at the end of each window stand for no text. `anchors` does not count them."""
    intents: Tensor | None = None  # [size]
    domains: Tensor | None = None  # [size]
    tags: Tensor | None = None  # [tokens]
    weight: float = 1.0
    """Of its loss."""

    @classmethod
    def pack(cls, rows: Sequence[Encoded], *, tagged: bool) -> Self:
        owners = [index for index, row in enumerate(rows) for _ in range(len(row.ids) // row.width)]
        starts = itertools.accumulate((len(row.ids) for row in rows), initial=0)
        anchors = (start + anchor for row, start in zip(rows, starts, strict=False) for anchor in row.anchors)
        return cls(
            ids=longs(itertools.chain.from_iterable(row.ids for row in rows)),
            widths=[rows[owner].width for owner in owners],
            owners=longs(owners),
            size=len(rows),
            anchors=longs(anchors) if tagged else None,
            token_counts=[len(row.spans) for row in rows] if tagged else [],
        )

    def to(self, device: torch.device) -> Self:
        tensors = {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
        return replace(self, **{name: to_device(value, device) for name, value in tensors.items()})  # type: ignore[arg-type]

    def windows(self, subwords: int) -> Iterator[tuple[Self, Tensor | None]]:
        """One long utterance in parts of about so many subwords, each with a mask of the tokens that it tags."""
        width = self.widths[0]
        size = max(subwords // width, 1) * width
        for start in range(0, len(self.ids), size):
            ids = self.ids[start : start + size]
            part = replace(self, ids=ids, widths=[width] * (len(ids) // width), owners=self.owners[: len(ids) // width])
            inside = None
            if self.anchors is not None:
                inside = (self.anchors >= start) & (self.anchors < start + size)
                part.anchors, part.token_counts = self.anchors[inside] - start, [int(inside.sum())]
            yield part, inside

    def by_utterance(self, values: Tensor) -> Tensor:
        """Average each utterance's windows: [windows, n] -> [size, n]."""
        if len(self.widths) == self.size:
            return values
        totals = values.new_zeros(self.size, values.shape[1]).index_add(0, self.owners, values)
        return totals / self.owners.bincount()[:, None]


def longs(values: Iterable[int]) -> Tensor:
    return torch.from_numpy(np.fromiter(values, dtype=np.int64))


def to_device(indices: Tensor, device: torch.device) -> Tensor:
    """Indices are worked out on the CPU, and handed to a GPU without waiting for what it has in hand."""
    return indices.to(device, non_blocking=indices.is_cpu)


def by_width(rows: Sequence[Encoded], order: Iterable[int]) -> list[list[int]]:
    """Group rows, taken in `order`, by the width and number of their windows."""
    groups = defaultdict(list)
    for index in order:
        groups[rows[index].width, len(rows[index].ids)].append(index)
    return list(groups.values())


def inference_batches(rows: Sequence[Encoded], subwords: int, *, one_width: bool = True) -> Iterator[list[int]]:
    """Batches of about so many subwords. Unless they must be of one width, groups too small to fill one are joined."""
    groups: list[list[int]] = []
    for group in sorted(by_width(rows, range(len(rows))), key=lambda group: len(rows[group[0]].ids)):
        if not one_width and groups and (len(groups[-1]) + len(group)) * len(rows[group[0]].ids) <= subwords:
            groups[-1] += group
        else:
            groups.append(group)
    for group in groups:
        size = max(1, subwords // len(rows[group[-1]].ids))
        yield from (group[start : start + size] for start in range(0, len(group), size))
