"""Some rows of the pool, and what a strategy may ask about them."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlusift.data.labels import Spellings
from nlusift.data.split_texts import SplitTexts
from nlusift.selection.evidence import Evidence


class Batch:
    def __init__(self, rows: pl.DataFrame, evidence: Evidence, spell: Spellings, *, label: bool = True) -> None:
        self.texts = rows["text"]
        self._evidence = evidence
        has_text = self.texts.str.strip_chars() != ""
        given = rows[evidence.target]
        respelt = {name: spell(name) for name in given.unique().drop_nulls() if spell(name) != name}
        self.labels = (given.replace(respelt) if respelt else given).set(~has_text, None)
        """Each row's class: its own, else the model's. It is null without either, or without a text."""
        self.unlabelled = rows["intent"].is_null() & has_text
        guessed = self.labels.is_null() & has_text & (evidence.model is not None)
        if evidence.model is not None and guessed.any():
            guesses = pl.repeat("", len(rows), eager=True)
            if label:
                guesses = pl.Series(evidence.model.classes).gather(self.probabilities.argmax(axis=1))
            self.labels = guesses.zip_with(guessed, self.labels)

    @cached_property
    def words(self) -> SplitTexts:
        return SplitTexts.of(self.texts)

    @cached_property
    def probabilities(self) -> NDArray[np.float32]:
        """The model's probabilities, [rows, classes]."""
        assert self._evidence.model is not None
        return self._evidence.model.class_probabilities(self.texts.to_list())

    def scored_words(self) -> csr_array:
        """How often each row holds each (word, class) pair of the word scores, [rows, pairs]."""
        words, labels = (pl.Series([pair[i] for pair in self._evidence.scores], dtype=pl.String) for i in (0, 1))
        known_words, known_labels = words.unique(), labels.unique()
        # [classes, words] -> the pair's position + 1. Row and column 0 stand for any other class and word.
        pairs = np.zeros((len(known_labels) + 1, len(known_words) + 1), dtype=np.int32)
        pairs[_places(labels, known_labels), _places(words, known_words)] = np.arange(len(words)) + 1
        found = pairs[
            np.repeat(_places(self.labels, known_labels), np.diff(self.words.bounds)),
            _places(self.words.forms, known_words)[self.words.tokens],
        ]
        counts = csr_array(
            ((found > 0).astype(np.int32), np.maximum(found - 1, 0), self.words.bounds.copy()),
            shape=(len(self.labels), max(len(words), 1)),
        )
        counts.eliminate_zeros()
        counts.sum_duplicates()
        return counts


def _places(values: pl.Series, known: pl.Series) -> NDArray[np.int32]:
    """Each value's position among the distinct `known` ones, counted from 1; 0 for any other."""
    return (values.cast(pl.Enum(known), strict=False).to_physical().cast(pl.Int32) + 1).fill_null(0).to_numpy()
