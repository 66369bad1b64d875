"""Word scores: how much a word needs more examples in a class."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from nlusift.attribution.attributed import Attributed
from nlusift.data.formats import read_csv, scan_table, write_csv
from nlusift.data.formats.records import PADDING
from nlusift.data.words import fold, is_word
from nlusift.errors import UserError

WordScores = dict[tuple[str, str], float]
"""The paper's g(w, c), by folded word and class. A pair that is absent scores zero."""

SCORES_FILE = "word_scores.csv"

_LINE = "__line__"
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")

logger = logging.getLogger(__name__)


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
    """Read scores that nlusift or a person wrote. Words are folded, and rows of one word and label add up."""
    scores: WordScores = defaultdict(float)
    if not (rows := list(_rows(path))):
        _columns(read_csv(path), path)  # only the header tells a model without errors from a wrong file
    # `1,234` alone could be either; `0,5` anywhere in the file shows that its commas are decimal marks.
    decimal_comma = any("," in score and not _THOUSANDS.fullmatch(score) for *_, score in rows)
    for line, word, label, score in rows:
        try:
            value = _number(score, decimal_comma)
            if not word or not label:
                raise ValueError(f"the {'label' if word else 'word'} is empty. Fill it in, or remove the row.")
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}") from None
        scores[fold(word), label] += value
    if phrase := next((word for word, _ in scores if len(word.split()) > 1), None):
        logger.warning('%s: "%s" is more than one word, so no row of the pool will match it.', path, phrase)
    return {pair: score for pair, score in scores.items() if score > 0}


def _rows(path: Path) -> Iterator[tuple[int, str, str, str]]:
    for batch in scan_table(path, number=_LINE):
        cells = pl.col(_columns(batch, path)).cast(pl.String).fill_null("")
        yield from batch.select(_LINE, cells.str.strip_chars(PADDING)).iter_rows()


def _columns(table: pl.DataFrame, path: Path) -> list[str]:
    names = {name.lower(): name for name in table.columns}
    try:
        return [names["word"], names["label"], names["score"]]
    except KeyError as missing:
        raise UserError(f"{path} has no column {missing}. Word scores have the header word,label,score.") from None


def _number(text: str, decimal_comma: bool) -> float:
    if _THOUSANDS.fullmatch(text) and not decimal_comma:
        raise ValueError(f"the comma in {text} could mark thousands or decimals. Write the score with a point alone.")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f'the score "{text[:40]}" is not a number. Write one such as 0.25.') from None
    if value != 0 and not 1e-100 <= value <= 1e100:
        raise ValueError(f"the score {text} is out of range. A score is 0, or between 1e-100 and 1e100.")
    return value
