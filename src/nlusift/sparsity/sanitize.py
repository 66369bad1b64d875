"""Training data sanitisation (Shen et al., section 5.1)."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace

from nlusift.data.utterance import Slot, Utterance
from nlusift.data.words import BLANK, token_spans, vocabulary_form
from nlusift.models.recurrent import Recurrent
from nlusift.sparsity.pruning import Pruning
from nlusift.sparsity.sparse_emb import prune
from nlusift.sparsity.task import Sparsified, Task


def sanitize(task: Task, settings: Pruning) -> Sparsified:
    model = task.model

    def plain_fit(rows: Sequence[Utterance]) -> Recurrent:
        return task.fit("sanitize", {}, lambda: model.build(rows), rows, model)

    found = prune(task, settings)
    useful = set(found.network.vocabulary)
    checker = plain_fit([blank(row, useful) for row in task.train])
    predicted = checker.predict([row.text for row in task.train])
    if not checker.labels.tags:  # a model without slots can be wrong about the intent alone
        predicted = [replace(guess, slots=row.slots) for row, guess in zip(task.train, predicted, strict=True)]
    rows = [sanitized(row, guess, useful) for row, guess in zip(task.train, predicted, strict=True)]
    details = {**found.details, "cases": dict(Counter(row.extra["sanitized"] for row in rows))}
    final = plain_fit(rows)  # it also knows the words of the rows and values that were spared
    return replace(found, network=final, useful=final.vocabulary, details=details, sanitized=rows)


def sanitized(row: Utterance, predicted: Utterance, useful: Container[str]) -> Utterance:
    """One training row, given what the model trained on blanked rows made of it."""
    if predicted.intent != row.intent:
        case, result = "original", row
    elif wrong := _bare(row.slots) ^ _bare(predicted.slots):
        # A wrongly tagged value is one that was missed, or one that was found where there is none.
        case, result = "values_kept", blank(row, useful, spared=list(wrong))
    else:
        case, result = "blanked", blank(row, useful)
    return replace(result, extra={**row.extra, "sanitized": case, "original_text": row.text})


def _bare(slots: Sequence[Slot]) -> set[Slot]:
    return {Slot(slot.type, slot.start, slot.end) for slot in slots}


def blank(row: Utterance, useful: Container[str], spared: Sequence[Slot] = ()) -> Utterance:
    """Write `.BLK` for each useless word outside the spared spans, moving the slots along."""
    text, slots = row.text, list(row.slots)
    for start, end in reversed(token_spans(row.text)):
        if vocabulary_form(row.text[start:end]) in useful or any(s.start < end and s.end > start for s in spared):
            continue
        # Where the word touched a neighbour, a space keeps the two apart.
        before = " " if text[:start][-1:].strip() else ""
        after = " " if text[end:][:1].strip() else ""
        first, last = start + len(before), start + len(before) + len(BLANK)
        shift = last + len(after) - end
        text = text[:start] + before + BLANK + after + text[end:]
        slots = [
            replace(
                slot,
                start=slot.start if slot.start < start else first if slot.start < end else slot.start + shift,
                end=slot.end if slot.end <= start else last if slot.end <= end else slot.end + shift,
            )
            for slot in slots
        ]
    return replace(row, text=text, slots=tuple(slots))
