"""An encoder's own tokenizer, keeping each subword token's place in the text."""

from collections.abc import Sequence
from typing import Any

from nlusift.errors import UserError
from nlusift.models.encoding import NOWHERE, Encoded


def has_offsets(hf_tokenizer: Any) -> bool:
    return hasattr(hf_tokenizer, "backend_tokenizer")


class SubwordTokenizer:
    def __init__(self, hf_tokenizer: Any, limit: int, prompt: str = "") -> None:
        """`prompt` goes before every text, and counts as no part of it."""
        if not has_offsets(hf_tokenizer):
            raise UserError(
                f"The tokenizer {type(hf_tokenizer).__name__} does not tell where its tokens stand in a text, which "
                "training needs. Choose an encoder that has a tokenizer.json."
            )
        self.hf_tokenizer, self.limit, self.prompt = hf_tokenizer, limit, prompt
        real = [offsets != NOWHERE for offsets in self._tokens(["a"])[0][1]]
        self.frame = (real.index(True), real[::-1].index(True))
        """How many tokens stand before and after every text."""
        self.limit = max(limit, sum(self.frame) + 1)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return [
            Encoded.windowed(
                text, ids or [self.hf_tokenizer.unk_token_id], offsets or [NOWHERE], self.limit, self.frame
            )
            for text, (ids, offsets) in zip(texts, self._tokens(texts), strict=True)
        ]

    def unknown(self, row: Encoded) -> list[str]:
        return row.unknown(self.hf_tokenizer.unk_token_id)

    def _tokens(self, texts: Sequence[str]) -> list[tuple[list[int], list[tuple[int, int]]]]:
        backend, shift = self.hf_tokenizer.backend_tokenizer, len(self.prompt)
        backend.no_padding()
        backend.no_truncation()
        rows = backend.encode_batch([self.prompt + text for text in texts])
        if not shift:
            return [(row.ids, row.offsets) for row in rows]
        return [(row.ids, [(max(a - shift, 0), max(b - shift, 0)) for a, b in row.offsets]) for row in rows]
