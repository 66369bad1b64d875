"""The likeliest well-formed tag sequence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nlusift.data.tags import slots_of
from nlusift.data.utterance import Slot
from nlusift.models.encoding import Encoded


class TagDecoder:
    """Viterbi search under the one rule of BIO: `I-x` follows only `B-x` or `I-x`."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.tags = tags
        self.may_start = np.array([not tag.startswith("I-") for tag in tags], dtype=bool)
        types = np.array([tag[2:] for tag in tags])
        self.may_follow = self.may_start[None, :] | (types[:, None] == types[None, :])  # [previous, next]
        self.inside = np.flatnonzero(~self.may_start)
        places = {tag: index for index, tag in enumerate(tags)}
        self.begins = np.array([places.get(f"B-{types[index]}", index) for index in self.inside], dtype=np.intp)

    def slots(self, row: Encoded, logits: NDArray[np.float32]) -> tuple[Slot, ...]:
        """A slot that starts in a subword takes in the subword's other tokens."""
        pairs = zip(self(logits), row.shares_anchor, strict=True)
        return slots_of([f"I{tag[1:]}" if shares and tag[0] == "B" else tag for tag, shares in pairs], row.spans)

    def __call__(self, logits: NDArray[np.float32]) -> list[str]:
        """Decode one utterance's [tokens, tags] logits."""
        path = logits.argmax(axis=1)
        if len(path) and not (self.may_start[path[0]] and self.may_follow[path[:-1], path[1:]].all()):
            best = np.where(self.may_start, logits[0], -np.inf)
            pointers = []
            for token in logits[1:]:
                previous = np.full(len(best), best.argmax())
                previous[self.inside] = np.where(best[self.begins] >= best[self.inside], self.begins, self.inside)
                pointers.append(previous)
                best = best[previous] + token
            path[-1] = best.argmax()
            for position in reversed(range(len(pointers))):
                path[position] = pointers[position][path[position + 1]]
        return [self.tags[index] for index in path]
