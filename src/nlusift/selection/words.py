"""The words of many texts at once: what `data.words.words` gives, as arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlusift.data.words import TOKEN_PATTERN, fold, is_word


@dataclass(frozen=True)
class SplitTexts:
    forms: pl.Series
    """The folded form of each distinct token, or null for punctuation."""
    tokens: NDArray[np.int32]
    """Every text's words in order, as positions in `forms`."""
    bounds: NDArray[np.int64]
    """Text i has the words `tokens[bounds[i]:bounds[i + 1]]`."""

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        # No token holds a space, and what stands between spaces repeats: the costly pattern reads each such piece once.
        pieces, piece_ids, piece_bounds = _encode(texts.str.split(" "))
        tokens, token_ids, token_bounds = _encode(pieces.str.extract_all(TOKEN_PATTERN))
        forms = pl.Series([fold(token) if is_word(token) else None for token in tokens.to_list()], dtype=pl.String)
        kept = forms.is_not_null().to_numpy()[token_ids]
        by_piece = csr_array((kept, token_ids, token_bounds), shape=(len(pieces), len(tokens)))
        by_piece.eliminate_zeros()
        in_order = by_piece[piece_ids]
        return cls(forms, in_order.indices, in_order.indptr[piece_bounds])

    def keys(self) -> NDArray[np.uint64]:
        """A hash of each text, equal for texts with the same words in the same order."""
        lengths = np.diff(self.bounds)
        offsets = np.arange(len(self.tokens)) - np.repeat(self.bounds[:-1], lengths)
        factors = salts(lengths.max(initial=0))[offsets]
        by_text = csr_array((factors, self.tokens, self.bounds), shape=(len(lengths), len(self.forms)))
        return np.asarray(by_text @ self.forms.hash().to_numpy())


def salts(count: int) -> NDArray[np.uint64]:
    """The first of one fixed sequence of random numbers."""
    return np.random.PCG64(0).random_raw(count)


def flatten(lists: pl.Series) -> tuple[pl.Series, NDArray[np.int64]]:
    """The items of all lists, and where each list starts and ends among them."""
    bounds = np.zeros(len(lists) + 1, dtype=np.int64)
    np.cumsum(lists.list.len().to_numpy(), out=bounds[1:])
    return lists.explode(empty_as_null=False), bounds


def places(values: pl.Series, known: pl.Series) -> NDArray[np.int32]:
    """Each value's position among the distinct `known` ones, counted from 1; 0 for any other."""
    numbers = pl.int_range(1, len(known) + 1, dtype=pl.Int32, eager=True)
    return values.replace_strict(known, numbers, default=0).cast(pl.Int32).to_numpy()


def _encode(lists: pl.Series) -> tuple[pl.Series, NDArray[np.int32], NDArray[np.int64]]:
    """Lists of strings as the distinct strings, each item's position among those, and the lists' bounds."""
    items, bounds = flatten(lists)
    distinct = items.unique()
    return distinct, places(items, distinct) - 1, bounds
