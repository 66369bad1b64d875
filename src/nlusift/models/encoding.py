"""A text as a network's input subwords, and the way back from subwords to tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from nlusift.data.words import Span, is_word, token_spans
from nlusift.errors import UserError

NOWHERE: Span = (0, 0)
"""The offsets of a subword that stands for no text, such as [CLS]."""

MAX_SUBWORDS = 8192
"""Of one row in training or attribution, which must hold all its windows' states at once."""


@dataclass
class Encoded:
    """One or more windows of `width` subwords each, end to end."""

    text: str
    ids: Sequence[int]
    offsets: Sequence[Span]
    width: int

    @classmethod
    def windowed(
        cls, text: str, ids: Sequence[int], offsets: Sequence[Span], limit: int, frame: tuple[int, int] = (0, 0)
    ) -> Self:
        """Cut what is longer than `limit` into windows, each within the `frame` of special subwords at either end."""
        if len(ids) <= limit:
            return cls(text, ids, offsets, len(ids))
        first, last = frame[0], len(ids) - frame[1]
        room = limit - sum(frame)
        # The last window reaches back, so that all have one width.
        starts = [*range(first, last - room, room), last - room]
        order = [i for start in starts for i in (*range(first), *range(start, start + room), *range(last, len(ids)))]
        return cls(text, [ids[i] for i in order], [offsets[i] for i in order], limit)

    @cached_property
    def spans(self) -> list[Span]:
        return token_spans(self.text)

    @cached_property
    def subwords(self) -> list[list[int]]:
        """For each token, the positions of the subwords that overlap it."""
        if self.offsets == self.spans:
            return [[position] for position in range(len(self.spans))]
        token_at = {char: token for token, span in enumerate(self.spans) for char in range(*span)}
        subwords: list[list[int]] = [[] for _ in self.spans]
        for position, offsets in enumerate(self.offsets):
            for token in {token_at[char] for char in range(*offsets) if char in token_at}:
                subwords[token].append(position)
        return subwords

    @cached_property
    def anchors(self) -> list[int]:
        """The subword that carries each token's tag: its first, or the text's first if the tokenizer drops it."""
        return [self._first(subwords) if subwords else 0 for subwords in self.subwords]

    def _first(self, subwords: list[int]) -> int:
        """SentencePiece's bare ▁ at the start of a text has the offsets of the first character of what follows."""
        if len(subwords) > 1:
            (start, end), (next_start, next_end) = (self.offsets[position] for position in subwords[:2])
            return subwords[start == next_start == 0 and end < next_end]
        return subwords[0]

    @cached_property
    def shares_anchor(self) -> list[bool]:
        """For each token, whether it is in one subword with the token before it, as Chinese characters often are."""
        anchors = self.anchors
        return [at > 0 and 0 < anchor == anchors[at - 1] for at, anchor in enumerate(anchors)]

    def unknown(self, unknown_id: int | None) -> list[str]:
        """The stretches of the text, other than punctuation, that read as the unknown token."""
        found = (span for token, span in zip(self.ids, self.offsets, strict=True) if token == unknown_id)
        return [stretch for span in found if (stretch := self.text[slice(*span)]).strip() and is_word(stretch)]


def check_length(rows: Sequence[Encoded], work: str) -> None:
    if long := next((row for row in rows if len(row.ids) > MAX_SUBWORDS), None):
        raise UserError(
            f'The row "{long.text[:40]}..." has {len(long.ids):,} tokens, and {work} takes at most {MAX_SUBWORDS:,} '
            "a row. Shorten it, or remove it."
        )
