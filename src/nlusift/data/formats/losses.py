"""What rows lost on their way through a file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import from_json

from nlusift.data.formats.columns import USUAL_NAMES
from nlusift.data.formats.records import cell_text, json_text, record_of
from nlusift.data.utterance import Utterance


def losses(written: Sequence[Utterance], read: Sequence[Utterance], *, typed: bool) -> list[str]:
    """A sentence for each kind of difference between rows and what a reader makes of their file."""
    if len(written) != len(read):
        raise ValueError(
            f"{len(written)} rows would read back as {len(read)}, since a row with nothing in it is blank."
        )
    rows_by_loss = defaultdict(list)
    for number, (before, after) in enumerate(zip(written, read, strict=True), 1):
        if before != after:
            for loss in _differences(before, after, typed=typed):
                rows_by_loss[loss].append(number)
    return [
        f"{loss} in {len(numbers):,} of {len(written):,} rows (first in row {numbers[0]})."
        for loss, numbers in rows_by_loss.items()
    ]


def _differences(before: Utterance, after: Utterance, *, typed: bool) -> Iterator[str]:
    if before.text != after.text:
        spacing = "".join(before.text.split()) == "".join(after.text.split())
        yield "the text's spacing is changed" if spacing else "the text is changed"
    for label in ("intent", "domain"):
        if getattr(before, label) != getattr(after, label):
            yield f"the {label} is {'changed' if getattr(after, label) else 'lost'}"
    if _marked(before) != _marked(after):
        yield "slots are lost or changed"
    elif before.text == after.text and _spans(before) != _spans(after):
        yield "slots are moved"
    else:
        details = [_plain([slot.extra for slot in sorted(row.slots, key=lambda s: s.start)]) for row in (before, after)]
        if details[0] != details[1]:
            names = sorted({name for slot in before.slots for name in slot.extra})
            yield f"slots lose their {', '.join(names)}"
    for name in before.extra:
        if name in USUAL_NAMES:
            yield f"the field {name} is renamed other_{name}"
    fields = record_of(after)
    for name, value in record_of(before).items():
        if name not in USUAL_NAMES and _plain(value) not in (_plain(fields.get(name)), ""):
            if fields.get(name) != cell_text(value):
                yield f"the field {name} is {'changed' if name in fields else 'lost'}"
            elif typed:
                yield f"the field {name} becomes text"


def _marked(row: Utterance) -> list[tuple[str, str]]:
    return sorted((slot.type, "".join(row.value(slot).split())) for slot in row.slots)


def _spans(row: Utterance) -> list[tuple[int, int]]:
    return sorted((slot.start, slot.end) for slot in row.slots)


def _plain(value: Any) -> Any:
    """A value as JSON has it, where a null field is as good as none."""

    def pruned(part: Any) -> Any:
        if isinstance(part, Mapping):
            return {name: pruned(inner) for name, inner in part.items() if inner is not None}
        return [pruned(inner) for inner in part] if isinstance(part, list) else part

    return pruned(from_json(json_text(value)))
