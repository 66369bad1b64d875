"""Words that are marked as a slot in some rows and not in others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import fold, token_spans
from nlusift.quality.findings import Finding, quoted

_MOST_TOKENS = 6

Phrase = tuple[str | None, tuple[str, ...]]
"""An intent and some folded tokens. The same words may rightly be a slot under one intent alone."""


def missing_slots(rows: Sequence[Utterance]) -> Iterator[Finding]:
    """Rows that leave a phrase unmarked, where their intent's rows mark it at least as often as not."""
    marked: dict[Phrase, list[tuple[str, int]]] = defaultdict(list)
    for index, row in enumerate(rows):
        for slot in row.slots:
            value = row.value(slot)
            marked[row.intent, tuple(fold(value[a:b]) for a, b in token_spans(value))].append((slot.type, index))
    if not marked:
        return
    bare = {index: list(_unmarked(row, marked)) for index, row in enumerate(rows) if row.slots_marked}
    times = Counter(phrase for found in bare.values() for phrase, _, _ in found)
    for index, found in bare.items():
        row, added, sentences, shares = rows[index], [], [], []
        for phrase, start, end in found:
            if (count := len(marked[phrase])) >= times[phrase]:
                [(kind, _)] = Counter(kind for kind, _ in marked[phrase]).most_common(1)
                example = next(other for each, other in marked[phrase] if each == kind)
                added.append(Slot(kind, start, end))
                shares.append(count / (count + times[phrase]))
                sentences.append(
                    f"{quoted(row.text[start:end])} is not marked here, but is a slot in {count:,} of its "
                    f"{count + times[phrase]:,} places in {row.intent}, such as a {kind} in row {example + 1}."
                )
        if added:
            slots = tuple(sorted([*row.slots, *added], key=lambda slot: slot.start))
            fix = "Mark it, unless it means something else here."
            yield Finding("missing_slot", 0.6 * max(shares), " ".join(sentences), fix, (index,), slots=slots)


def _unmarked(row: Utterance, marked: dict[Phrase, list[tuple[str, int]]]) -> Iterator[tuple[Phrase, int, int]]:
    """The known phrases outside the row's slots, longest first at each place."""
    spans = token_spans(row.text)
    tokens, first = [fold(row.text[start:end]) for start, end in spans], 0
    while first < len(tokens):
        for last in range(min(first + _MOST_TOKENS, len(tokens)), first, -1):
            phrase, start, end = (row.intent, tuple(tokens[first:last])), spans[first][0], spans[last - 1][1]
            if phrase in marked and all(end <= slot.start or start >= slot.end for slot in row.slots):
                yield phrase, start, end
                first = last - 1
                break
        first += 1
