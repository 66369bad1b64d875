"""How good mined rows are, by the simulator's truth. Mining itself never sees that."""

from dataclasses import dataclass

import polars as pl

from nlusift.data.duplicates import dedup_key
from nlusift.feedback.mining import Mined


@dataclass(frozen=True)
class Audit:
    """Shares, each None where it is a share of nothing."""

    mined: int
    rephrase_precision: float | None
    """Of the mined utterances, those that some user did say as another try."""
    intent_precision: float | None
    """Of the mined utterances, those with the true intent."""
    precision: float | None
    """Of the mined utterances, those that were truly served: right in domain, intent and every slot."""
    recall: float | None
    """Of the different utterances that were truly served as another try, those that were mined."""


def audit(mined: Mined, truth: pl.DataFrame) -> Audit:
    rows = {dedup_key(text): intent for text, intent in mined.rows.select("text", "intent").iter_rows()}
    truth = truth.with_columns(pl.col("text").map_elements(dedup_key, pl.String))
    retries, served = truth.filter(pl.col("attempt") > 0), truth.filter("served")
    wanted = set(retries.filter("served")["text"])

    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    return Audit(
        len(rows),
        share(len(rows.keys() & set(retries["text"])), len(rows)),
        share(len(rows.items() & set(truth.select("text", "intent").iter_rows())), len(rows)),
        share(len(rows.keys() & set(served["text"])), len(rows)),
        share(len(rows.keys() & wanted), len(wanted)),
    )
