"""What a user should know about the labels in their files."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from nlusift.data.duplicates import dedup_key
from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance

_NAMED = 10


def conflict_notes(rows: Iterable[Utterance]) -> list[str]:
    """Name the texts that have several intents."""
    intents: dict[str, dict[str | None, str]] = defaultdict(dict)
    for row in rows:
        intents[dedup_key(row.text)].setdefault(row.intent, row.text)
    conflicts = [
        f'"{next(iter(texts.values()))[:60]}" is labelled both {" and ".join(map(str, texts))}'
        for texts in intents.values()
        if len(texts) > 1
    ]
    return [f"{first_few(conflicts, '; ')}. A model can learn only one intent for a text."] if conflicts else []


def guess_notes(rows: Iterable[Utterance], name: str) -> list[str]:
    """Count the rows whose intent comes with a model's confidence, as in a log or the output of `predict`."""
    count = sum(row.intent is not None and row.extra.get("confidence") not in (None, "") for row in rows)
    if not count:
        return []
    return [
        f"{count:,} rows of {name} have a model's confidence beside their intent. Unless people have checked them, "
        "they are model-labelled, and the scores rest on that model's guesses."
    ]


def unknown_intent_notes(rows: Iterable[Utterance], known: Iterable[str | None], name: str) -> list[str]:
    """Name the intents of `rows` that a model which knows only `known` must get wrong."""
    whole = set(known)
    unknown = Counter(row.intent for row in rows if row.intent and row.intent not in whole)
    named = [
        f"{intent} ({count:,})"
        for intent, count in unknown.most_common()
        if not is_out_of_scope(intent) and not _reordered(intent, whole)
    ]
    if not named:
        return []
    return [f"The training rows lack these intents of {name}, whose rows count as wrong: {first_few(named)}."]


def _reordered(intent: str, known: Iterable[str | None]) -> bool:
    parts = set(intent.split(INTENT_SEPARATOR))
    return any(other and set(other.split(INTENT_SEPARATOR)) == parts for other in known)


def first_few(items: Sequence[str], separator: str = ", ") -> str:
    more = f"{separator}and {len(items) - _NAMED:,} more" if len(items) > _NAMED else ""
    return separator.join(items[:_NAMED]) + more
