"""Weak labels from implicit feedback (Schroedl et al., section 3)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from nlusift.data.formats.annotations import read_slots
from nlusift.data.formats.base import broken
from nlusift.data.formats.registry import format_of
from nlusift.data.utterance import MODEL_LABELLED, Utterance
from nlusift.feedback.logs import read_logs
from nlusift.feedback.settings import MiningSettings
from nlusift.feedback.spill import Spill
from nlusift.feedback.turns import JudgedTurns

_KEPT = ("text", "intent", "domain", "slots", "asr_confidence", "rephrase", "file", "line")


@dataclass(frozen=True)
class Mined:
    rows: pl.DataFrame
    """In the order of their texts, whatever the order of the logs."""
    steps: dict[str, int]
    """How many rows each step kept."""

    def utterances(self) -> Iterator[Utterance]:
        marks_slots = bool(self.rows["slots"].str.contains("{", literal=True).any())
        for row in self.rows.iter_rows(named=True):
            try:
                slots = read_slots(row["slots"], row["text"])
            except ValueError as error:
                path = Path(row["file"])
                raise broken(path, row["line"], error, format_of(path).unit) from None
            evidence = "rephrase" if row["rephrase"] else "single_turn"
            extra = {"labels": MODEL_LABELLED, "evidence": evidence, "support": row["support"]}
            yield Utterance(row["text"], row["intent"], row["domain"], slots, extra, no_slots=marks_slots and not slots)


def mine(paths: Iterable[Path], settings: MiningSettings) -> Mined:
    """The infrequent utterances whose NLU hypothesis their users accepted. Only the result is held in memory."""
    needed = ["intent", "asr_confidence"] if settings.min_confidence > 0 else ["intent"]
    log = JudgedTurns(read_logs(paths, settings, needed), settings)
    steps: Counter[str] = Counter()
    with Spill("dedup_key") as candidates:
        for turns in log:
            steps["distinct, and in a known order"] += len(turns)
            for step, condition in _filters(settings).items():
                turns = turns.filter(condition)
                steps[step] += len(turns)
            candidates.add(turns.select("dedup_key", *_KEPT))
        settled = []
        for part in candidates.parts():
            steps["different utterances"] += part["dedup_key"].n_unique()
            settled.append(_settle(part))
    rows = pl.concat(settled).sort("text")
    return Mined(rows, {"turns read": log.read, **steps, "with a label that most turns agree on": len(rows)})


def _filters(settings: MiningSettings) -> dict[str, pl.Expr]:
    # Who repeats a request, gets the answer that just failed and says no more has given up.
    served = {"served without complaint": ~pl.col("defect") & ~pl.col("stuck")}
    rephrase = {"rephrases of a failed turn": pl.col("rephrase")}
    confident = {
        f"ASR confidence at least {settings.min_confidence:g}": pl.col("asr_confidence") >= settings.min_confidence
    }
    return {
        **served,
        **({} if settings.single_turns else rephrase),
        "with a text and a hypothesis": pl.col("has_words") & pl.col("intent").is_not_null(),
        **(confident if settings.min_confidence else {}),
        f"infrequent (in at most {settings.max_count:,} dialogues)": pl.col("infrequent"),
    }


def _settle(turns: pl.DataFrame) -> pl.DataFrame:
    """One row an utterance: the best-heard turn with the majority's label. Rephrases outrank single turns."""
    return (
        turns.filter(pl.col("rephrase") == pl.col("rephrase").any().over("dedup_key"))
        .with_columns(support=pl.len().over("dedup_key", "domain", "intent"))
        .filter(2 * pl.col("support") > pl.len().over("dedup_key"))
        .sort("asr_confidence", "text", "slots")
        .unique("dedup_key", keep="last")
        .select(*_KEPT, "support")
    )
