"""The labels that a network can give."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

from pydantic import BaseModel

from nlusift.data.tags import OUTSIDE
from nlusift.data.utterance import INTENT_SEPARATOR, Target, Utterance
from nlusift.errors import UserError
from nlusift.metrics.scores import applicable
from nlusift.models.protocol import Model
from nlusift.models.slots import SlotReader, tagged


class Labels(BaseModel):
    intents: list[str]
    tags: list[str] = []
    """BIO tags; none for a network that fills no slots."""
    domains: dict[str, "Labels"] = {}
    """Each domain's own intents and tags, for a network that routes by domain."""
    slots: SlotReader = SlotReader()

    @classmethod
    def of_model(cls, model: Model) -> "Labels":
        """A model's own `labels`, or else its classes."""
        own = getattr(model, "labels", None)
        return own if isinstance(own, Labels) else Labels(intents=list(model.classes))

    @property
    def target(self) -> Target:
        return "domain" if len(self.domains) > 1 else "intent"

    @property
    def classes(self) -> list[str]:
        return list(self.domains) if self.target == "domain" else self.intents

    @cached_property
    def tag_ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.tags)}

    @classmethod
    def of(cls, rows: Sequence[Utterance], *, slots: bool = False, domains: bool = False) -> Self:
        types = sorted({slot.type for row in rows for slot in tagged(row.slots)}) if slots else []
        names = sorted({row.domain for row in rows if row.domain is not None}) if domains else []
        stray = next((row for row in rows if row.domain is None), None)
        if names and stray:
            raise UserError(f'The training row "{stray.text}" has no domain, though others do. Give all one, or none.')
        return cls(
            intents=sorted({row.intent for row in rows if row.intent is not None}),
            tags=[OUTSIDE, *(prefix + name for name in types for prefix in ("B-", "I-"))] if types else [],
            domains={name: Labels.of([row for row in rows if row.domain == name], slots=slots) for name in names},
            slots=SlotReader.of(rows if slots else ()),
        )

    def add_synonyms(self, synonyms: Mapping[str, str]) -> None:
        """Have a predicted slot whose folded text is one of these carry its value."""
        if self.tags:
            self.slots.synonyms = dict(synonyms)
        for labels in self.domains.values():
            labels.add_synonyms(synonyms)

    def metrics_on(self, gold: Sequence[Utterance]) -> list[str]:
        """The metrics that mean something on these rows. Rows that mark no slots or domains say nothing about them."""
        intents = (*self.intents, *(row.intent or "" for row in gold))
        return applicable(
            slots=bool(self.tags) and any(row.slots for row in gold),
            domains=bool(self.domains) and any(row.domain for row in gold),
            multi_intent=any(INTENT_SEPARATOR in intent for intent in intents),
        )
