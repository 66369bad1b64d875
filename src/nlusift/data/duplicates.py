"""When two texts are the same utterance."""

from collections.abc import Iterable

from nlusift.data.utterance import Utterance
from nlusift.data.words import words


def dedup_key(text: str) -> str:
    """What duplicates share: their words, whatever the case, spacing and punctuation."""
    return " ".join(words(text)) or text.strip()


def drop_duplicates(rows: Iterable[Utterance], others: Iterable[Iterable[Utterance]]) -> list[Utterance]:
    """The rows that duplicate neither an earlier row nor any of the others."""
    known = {dedup_key(row.text) for part in others for row in part}
    first: dict[str, Utterance] = {}
    for row in rows:
        first.setdefault(dedup_key(row.text), row)
    return [row for key, row in first.items() if key not in known]
