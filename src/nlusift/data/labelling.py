"""A simulation of labelling: a few rows an intent, and a pool whose labels are revealed only when a row is picked."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from pydantic import PositiveInt

from nlusift.data.corpora.intents import out_of_scope_requests
from nlusift.data.corpus import Corpus
from nlusift.data.splits import Split, SplitSettings, partition
from nlusift.data.utterance import Utterance

_MISSING_SHARE = 0.2
_NOTE = (
    "A simulation: the corpus's labels play the annotator. They are hidden from the strategy, and a pick that is out "
    "of scope uses up a label and adds no row."
)


class LabellingSplit(SplitSettings):
    name: Literal["labelling"] = "labelling"  # type: ignore[assignment]
    shots: PositiveInt = 3
    traffic: Literal["even", "skewed", "out_of_scope"] = "even"
    """`skewed` draws intents by Zipf's law, and the base set lacks a fifth of them. `out_of_scope`: half are."""

    @property
    def pool_name(self) -> str:
        return self.traffic

    def draw(self, corpus: Corpus, seed: int, *, needs_validation: bool) -> Split:
        # Of Python's random functions, only `random()` is promised to give the same numbers in every version.
        lot = random.Random(f"labelling {seed}").random
        by_intent = defaultdict(list)
        for row in sorted(corpus.train, key=lambda _: lot()):
            by_intent[row.intent].append(row)
        known, by_rank = (sorted(by_intent, key=lambda _: lot()) for _ in range(2))
        if self.traffic == "skewed":
            known = known[round(_MISSING_SHARE * len(known)) :]
        base = [row for intent in known for row in by_intent[intent][: self.shots]]
        rest = [(rank, row) for rank, intent in enumerate(by_rank, 1) for row in by_intent[intent][self.shots :]]
        # Weighted sampling without replacement (Efraimidis and Spirakis 2006), with the weight 1 / rank.
        rest.sort(key=lambda item: -(lot() ** (item[0] if self.traffic == "skewed" else 1)))
        size = min(self.pool_size or len(rest), len(rest))
        strays: Sequence[Utterance] = []
        if self.traffic == "out_of_scope":
            strays = [Utterance(row.text) for row in sorted(out_of_scope_requests(), key=lambda _: lot())[: size // 2]]
            size = len(strays)
        answers = sorted([*(row for _, row in rest[:size]), *strays], key=lambda _: lot())
        valid = partition(corpus.valid, self.valid_size, seed=0)[0] if self.valid_size else corpus.valid
        return Split(
            base,
            [Utterance(row.text) for row in answers],
            valid if needs_validation else (),
            {"test": corpus.tests["test"]},
            scored_valid=valid,
            answers=answers,
            notes=(_NOTE,),
        )
