"""Which turns failed, which rephrase them, and which utterances are infrequent (Schroedl et al., sections 3, 6.3)."""

import logging
from collections.abc import Iterable, Iterator

import polars as pl

from nlusift.data.split_texts import SplitTexts
from nlusift.data.words import TOKEN_PATTERN
from nlusift.errors import UserError
from nlusift.feedback.settings import LogSettings
from nlusift.feedback.spill import Spill

logger = logging.getLogger(__name__)

MAX_UNORDERED_SHARE = 0.05
_IDENTITY = ("dialogue_id", "time", "turn", "arm", "text")


class JudgedTurns:
    """A log's turns in frames of whole dialogues, with the columns that `judge` adds and `infrequent`."""

    def __init__(self, batches: Iterable[pl.DataFrame], settings: LogSettings) -> None:
        self._batches, self._settings = batches, settings
        self.read = 0
        """How many rows the log has, once iteration has begun."""

    def __iter__(self) -> Iterator[pl.DataFrame]:
        with Spill("dialogue_id") as judged, Spill("dedup_key") as counts:
            distinct = unordered = 0
            for turns in self._dialogues():
                tied = pl.struct("dialogue_id", "time", "turn").is_duplicated().any().over("dialogue_id")
                ordered = judge(turns.filter(~tied), self._settings)
                distinct, unordered = distinct + len(turns), unordered + len(turns) - len(ordered)
                judged.add(ordered)
                counts.add(ordered.group_by("dedup_key").agg(dialogues=pl.col("dialogue_id").n_unique()))
            _check_order(unordered, distinct)
            frequent = pl.concat(
                part.group_by("dedup_key").sum().filter(pl.col("dialogues") > self._settings.max_count)["dedup_key"]
                for part in counts.parts()
            )
            for turns in judged.parts():
                yield turns.with_columns(infrequent=~pl.col("dedup_key").is_in(frequent.implode()))

    def _dialogues(self) -> Iterator[pl.DataFrame]:
        with Spill("dialogue_id") as spill:
            for batch in self._batches:
                self.read += len(batch)
                spill.add(batch)
            if not self.read:
                raise UserError("The logs hold no turns.")
            # Exports overlap, and a row's copy would pass for the user repeating it.
            for part in spill.parts():
                yield part.sort("complaint", "file", "line").unique(_IDENTITY, keep="last")


def judge(turns: pl.DataFrame, settings: LogSettings) -> pl.DataFrame:
    """Put whole dialogues in order, and add what their turns show.

    `rephrase`: it follows a turn soon, with many of the same words. `defect`: it drew a complaint or a rephrase.
    `dedup_key`: a hash that duplicates share. `stuck`: it repeats the last turn's words and was understood alike.
    """
    tokens = pl.col("text").str.normalize("NFKC").str.to_lowercase().str.replace_all("’", "'")
    words = tokens.str.extract_all(TOKEN_PATTERN).list.filter(pl.element().str.contains(r"[^\p{P}\p{C}]"))
    now, before = pl.col("words"), pl.col("words").shift()
    similarity = 2 * now.list.set_intersection(before).list.len() / (now.list.len() + before.list.len())
    rephrase = (
        _unchanged("dialogue_id")
        & (pl.col("time").diff() <= settings.window)
        & (similarity.fill_nan(0) >= settings.min_similarity)
    )
    return (
        turns.with_columns(dedup_key=SplitTexts.of(turns["text"].fill_null("")).keys())
        .sort("dialogue_id", "time", "turn")
        .with_columns(words=words)
        .with_columns(has_words=now.list.len() > 0, words=now.list.unique())
        .with_columns(rephrase=rephrase.fill_null(False))
        .with_columns(
            defect=pl.col("complaint") | pl.col("rephrase").shift(-1, fill_value=False),
            stuck=pl.col("rephrase") & _unchanged("dedup_key") & _unchanged("intent") & _unchanged("slots"),
        )
        .drop("words")
    )


def _unchanged(column: str) -> pl.Expr:
    return pl.col(column).eq_missing(pl.col(column).shift())


def _check_order(unordered: int, turns: int) -> None:
    problem = f"{unordered:,} of {turns:,} turns are in dialogues where two turns have the same time"
    if unordered > MAX_UNORDERED_SHARE * turns:
        raise UserError(
            f"{problem}, so their order is unknown. "
            "Export times with their seconds, or name a column that numbers the turns: columns.turn=NAME."
        )
    if unordered:
        logger.warning("%s. Their order is unknown, so they are left out.", problem)
