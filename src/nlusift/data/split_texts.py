"""The words of many texts at once: what `words` and `dedup_key` give, as arrays."""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlusift.data.duplicates import dedup_key
from nlusift.data.words import TOKEN_PATTERN, fold, is_word


@dataclass(frozen=True)
class SplitTexts:
    texts: pl.Series
    forms: pl.Series
    """The folded form of each distinct token, or null for punctuation."""
    tokens: NDArray[np.int32]
    """Every text's words in order, as positions in `forms`."""
    bounds: NDArray[np.int64]
    """Text i has the words `tokens[bounds[i]:bounds[i + 1]]`."""

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        # No token holds a space, and what stands between spaces repeats: the costly pattern reads each such chunk once.
        chunks, chunk_ids, chunk_bounds = _encode(pc.split_pattern(texts.to_arrow(), " "))
        tokens, token_ids, token_bounds = _encode(chunks.str.extract_all(TOKEN_PATTERN).to_arrow())
        forms = pl.Series(list(map(_form, tokens.to_list())), dtype=pl.String)
        kept = forms.is_not_null().to_numpy()[token_ids]
        by_chunk = csr_array((kept, token_ids, token_bounds), shape=(len(chunks), len(tokens)))
        by_chunk.eliminate_zeros()
        in_order = by_chunk[chunk_ids]
        return cls(texts, forms, in_order.indices, in_order.indptr[chunk_bounds])

    def keys(self) -> NDArray[np.uint64]:
        """A hash of each text, equal where their `dedup_key` is."""
        lengths = np.diff(self.bounds)
        offsets = np.arange(len(self.tokens)) - np.repeat(self.bounds[:-1], lengths)
        factors = salts(lengths.max(initial=0))[offsets]
        by_text = csr_array((factors, self.tokens, self.bounds), shape=(len(lengths), len(self.forms)))
        keys = np.asarray(by_text @ self.forms.hash().to_numpy())
        wordless = np.flatnonzero(lengths == 0)
        keys[wordless] = pl.Series(map(dedup_key, self.texts.gather(wordless)), dtype=pl.String).hash().to_numpy()
        return keys


def salts(count: int) -> NDArray[np.uint64]:
    """The first of one fixed sequence of random numbers."""
    return np.random.PCG64(0).random_raw(count)


@functools.lru_cache(maxsize=1 << 18)
def _form(token: str) -> str | None:
    return fold(token) if is_word(token) else None


def _encode(lists: pa.Array) -> tuple[pl.Series, NDArray[np.int32], NDArray[np.int64]]:
    """Lists of strings as the distinct strings, each item's position among those, and the lists' bounds."""
    items = lists.flatten().dictionary_encode()
    ids, bounds = np.from_dlpack(items.indices), np.from_dlpack(lists.offsets)
    return pl.Series(items.dictionary), ids.astype(np.int32), bounds.astype(np.int64)
