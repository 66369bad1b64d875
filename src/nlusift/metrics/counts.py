"""Per-utterance counts. Every metric is a ratio of their sums, so they are all that statistics need."""

from collections.abc import Sequence

import polars as pl
from rapidfuzz.distance import Levenshtein

from nlusift.data.corpus import SOURCE_FIELD
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance
from nlusift.data.words import words
from nlusift.metrics.comparable import comparable, slot_label
from nlusift.metrics.confidence import confidence_columns

COUNT_COLUMNS = (
    "intent_right",
    "intent_any_right",
    "domain_right",
    "sentence_right",
    "slots_gold",
    "slots_predicted",
    "slots_right",
    "semer_errors",
    "semer_labels",
)


def count_rows(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> pl.DataFrame:
    """A row of counts an utterance, with its gold `domain` and the `source` utterance that it is a rewrite of."""
    counts = [count(*pair) for pair in comparable(gold, predicted)]
    sources: dict[str, int] = {}
    return pl.DataFrame(counts, schema=dict.fromkeys(COUNT_COLUMNS, pl.Int32), orient="row").with_columns(
        *confidence_columns(gold, predicted),
        domain=pl.Series([row.domain or "" for row in gold], dtype=pl.String),
        source=pl.Series(
            [sources.setdefault(str(row.extra.get(SOURCE_FIELD, f"row {i}")), i) for i, row in enumerate(gold)],
            dtype=pl.Int32,
        ),
    )


def count(gold: Utterance, predicted: Utterance) -> tuple[int, ...]:
    """One utterance's counts, in the order of `COUNT_COLUMNS`."""
    domain_right = gold.domain == predicted.domain
    # A wrong domain gives a wrong intent; a side that names no domain cannot be wrong about it.
    routed = domain_right or gold.domain is None or predicted.domain is None
    gold_intents, predicted_intents = (set((row.intent or "").split(INTENT_SEPARATOR)) for row in (gold, predicted))
    intent_right = routed and gold_intents == predicted_intents
    gold_slots, predicted_slots = slot_spans(gold), slot_spans(predicted)
    # The intent leads both label sequences, so it aligns with its counterpart and the slots align among themselves.
    semer_errors = (not intent_right) + Levenshtein.distance(_slot_labels(gold), _slot_labels(predicted))
    return (
        int(intent_right),
        int(routed and predicted_intents <= gold_intents),
        int(domain_right),
        int(intent_right and gold_slots == predicted_slots),
        len(gold_slots),
        len(predicted_slots),
        len(gold_slots & predicted_slots),
        semer_errors,
        1 + len(gold.slots),
    )


def slot_spans(row: Utterance) -> set[tuple[str, int, int]]:
    """What a predicted slot must share with a gold one to be right."""
    return {(slot_label(slot), slot.start, slot.end) for slot in row.slots}


def _slot_labels(row: Utterance) -> list[tuple[str, ...]]:
    return [(slot_label(slot), *words(row.value(slot))) for slot in sorted(row.slots, key=lambda slot: slot.start)]
