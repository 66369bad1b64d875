"""Which rows an export learns from, and which judge it."""

from collections.abc import Sequence
from dataclasses import dataclass

from nlusift.data.duplicates import drop_duplicates
from nlusift.data.labels import LabelAligner, is_out_of_scope
from nlusift.data.splits import partition
from nlusift.data.utterance import Utterance
from nlusift.export.judging import LEAST_ROWS
from nlusift.metrics.logged import is_guess
from nlusift.models.labels import Labels

_JUDGED_SHARE = 0.4
_MOST_JUDGED = 2000
_LABELLED_SHARE = 0.9


@dataclass(frozen=True)
class Material:
    train: Sequence[Utterance]
    texts: Sequence[str]
    """Those of the training rows and of the pool, less the judging rows."""
    judging: Sequence[Utterance]
    labelled: bool
    source: str
    """Where the judging rows are from, in words."""


def material_of(
    labels: Labels, train: Sequence[Utterance], pool: Sequence[Utterance], valid: Sequence[Utterance]
) -> Material:
    """The teacher knows its training rows by heart, so they judge only for want of any others."""
    align = LabelAligner(train, intents=labels.intents, domains=labels.domains)
    train = [row for row in map(align, train) if row.intent in labels.intents]
    valid = drop_duplicates(map(align, valid), [train])
    pool = drop_duplicates((align(row) for row in pool if row.text.strip()), [train, valid])
    if len(valid) >= LEAST_ROWS or (valid and len(pool) * _JUDGED_SHARE < len(valid)):
        return Material(train, [row.text for row in (*train, *pool)], valid, True, "validation rows")
    source = pool if pool else drop_duplicates(train, [])
    size = min(round(_JUDGED_SHARE * len(source)), _MOST_JUDGED)
    judging = partition(source, size, seed=0)[0] if size else []
    texts = [row.text for row in drop_duplicates([*train, *pool], [judging])]
    known = [row for row in judging if row.intent in labels.intents or is_out_of_scope(row.intent or "")]
    gold = [row for row in known if not is_guess(row)]
    labelled = len(gold) > _LABELLED_SHARE * len(judging)
    return Material(train, texts, gold if labelled else judging, labelled, "pool rows" if pool else "training rows")
