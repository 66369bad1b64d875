"""Between slots, which are character spans, and BIO tags on tokens."""

from collections.abc import Iterable, Sequence

from nlusift.data.utterance import Slot
from nlusift.data.words import Span

OUTSIDE = "O"


def tags_of(slots: Iterable[Slot], spans: Sequence[Span]) -> list[str]:
    """One tag a token. A token that a slot only touches belongs to it; where slots overlap, the first holds."""
    tags = [OUTSIDE] * len(spans)
    for slot in slots:
        prefix = "B-"
        for index, (start, end) in enumerate(spans):
            if start < slot.end and end > slot.start and tags[index] == OUTSIDE:
                tags[index], prefix = prefix + slot.type, "I-"
    return tags


def slots_of(tags: Sequence[str], spans: Sequence[Span]) -> tuple[Slot, ...]:
    """The slots that tags mark, read as conlleval does: an `I-` that continues nothing starts a slot."""
    slots: list[Slot] = []
    open_type = None
    for tag, (start, end) in zip(tags, spans, strict=True):
        slot_type = None if tag == OUTSIDE else tag[2:]
        if slot_type is not None:
            inside = tag.startswith("I-")
            if inside and slot_type == open_type:
                slots[-1] = Slot(slot_type, slots[-1].start, end, stray=slots[-1].stray)
            else:
                slots.append(Slot(slot_type, start, end, stray=inside))
        open_type = slot_type
    return tuple(slots)
