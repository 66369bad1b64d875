"""Holding rows out of a training file so that they stay held out as the file grows."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from nlusift.data.duplicates import dedup_key
from nlusift.data.utterance import Utterance

_ROWS_PER_GUARANTEED = 3
"""An intent gives one row for so many that it has, up to the guaranteed number."""


def hold_out(
    rows: Sequence[Utterance], share: float, purpose: str, *, guaranteed: int = 1
) -> tuple[list[Utterance], list[Utterance]]:
    """The rows to keep, and about `share` of them to hold out; both in their old order.

    A hash of a row's own words decides, so neither the rows' order nor other rows move it, except at the limits: an
    intent gives at least one row, `guaranteed` if it has enough, and never more than half. Duplicates stay together.
    A text with two intents has no right answer, and is kept.
    """
    keys = [dedup_key(row.text) for row in rows]
    labels = defaultdict(set)
    for key, row in zip(keys, rows, strict=True):
        labels[key].add((row.domain, row.intent))
    classes = defaultdict(list)
    for key, (label, *others) in labels.items():
        if not others:
            classes[label].append((_draw(purpose, key), key))
    held: set[str] = set()
    for members in classes.values():
        least = max(1, min(guaranteed, len(members) // _ROWS_PER_GUARANTEED))
        count = min(max(sum(draw < share for draw, _ in members), least), len(members) // 2)
        held.update(key for _, key in sorted(members)[:count])
    pairs = list(zip(keys, rows, strict=True))
    return [row for key, row in pairs if key not in held], [row for key, row in pairs if key in held]


def _draw(purpose: str, key: str) -> float:
    digest = hashlib.blake2b(f"{purpose}:{key}".encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) / 2**64
