"""One row from several annotators' answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nlusift.data.formats.base import Located, note
from nlusift.data.formats.marks import REVIEW
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance


def agreed(tasks: Iterable[tuple[int, Sequence[Utterance]]], path: Path, unit: str) -> Iterator[Located]:
    """Each task with the intent that most gave it, and the slots that most of those marked. A tie is no label."""
    tied, skipped = [], 0
    for number, answers in tasks:
        rows = in_one_order(answers)
        votes = Counter(row.intent for row in rows if row.intent).most_common(2)
        if len(votes) == 2 and votes[0][1] == votes[1][1]:
            tied.append(number)
            yield number, Utterance(rows[0].text, extra={**rows[0].extra, REVIEW: "disputed"})
            continue
        winners = [row for row in rows if row.intent == votes[0][0]] if votes else [row for row in rows if row.slots]
        marks = Counter(frozenset(row.slots) for row in winners)
        row = max(winners or rows, key=lambda row: (marks[frozenset(row.slots)], bool(row.slots)))
        skipped += row.extra.get(REVIEW) == "skipped"
        yield number, replace(row, slots=tuple(sorted(row.slots, key=lambda slot: slot.start)))
    if tied:
        note(path, f"tasks that have no intent, as their annotators are tied: {len(tied):,} (first {unit} {tied[0]}).")
    if skipped:
        note(path, f"tasks that have no intent, as they were rejected or skipped: {skipped:,}.")


def by_task(rows: Iterable[Utterance]) -> Iterator[tuple[int, list[Utterance]]]:
    """The rows of several annotators' files, with those of one task together."""
    tasks = defaultdict(list)
    for number, row in enumerate(rows):
        tasks[row.text, str(row.extra.get("id", f"row {number}"))].append(row)
    return enumerate(tasks.values(), 1)


def in_one_order(rows: Iterable[Utterance]) -> list[Utterance]:
    """The rows, with `b#a` as `a#b` if that came first, since the order of a row's labels says nothing."""
    first: dict[frozenset[str], str] = {}

    def ordered(row: Utterance) -> Utterance:
        if not row.intent or INTENT_SEPARATOR not in row.intent:
            return row
        intent = first.setdefault(frozenset(row.intent.split(INTENT_SEPARATOR)), row.intent)
        return row if intent == row.intent else replace(row, intent=intent)

    return list(map(ordered, rows))
