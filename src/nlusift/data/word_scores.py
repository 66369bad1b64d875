"""Word scores: how much a word needs more examples in a class."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from nlusift.data.attributed import Attributed
from nlusift.data.formats import read_csv, write_csv
from nlusift.data.words import fold, is_word

WordScores = dict[tuple[str, str], float]
"""The paper's g(w, c), by folded word and class. A pair that is absent scores zero."""


def word_scores(attributed: Iterable[Attributed]) -> WordScores:
    """Sum how far each word pulled utterances away from their true class (Schroedl et al., Eq. 1)."""
    scores: WordScores = defaultdict(float)
    for row in attributed:
        for start, end, toward_true, toward_predicted in row.words:
            pull = max(0.0, -toward_true) + (max(0.0, toward_predicted) if row.is_error else 0.0)
            if pull > 0 and is_word(token := row.text[start:end]):
                scores[fold(token), row.true_class] += pull
    return dict(scores)


def write_word_scores(scores: WordScores, path: Path) -> None:
    """Write `word,label,score`, highest first."""
    rows = [(word, label, score) for (word, label), score in scores.items()]
    frame = pl.DataFrame(rows, schema={"word": pl.String, "label": pl.String, "score": pl.Float64}, orient="row")
    write_csv(frame.sort("score", "label", "word", descending=[True, False, False]), path)


def read_word_scores(path: Path) -> WordScores:
    rows = read_csv(path).select("word", "label", "score").iter_rows()
    return {(fold(word), label): float(score) for word, label, score in rows}
