"""Banking77, CLINC150 and HWU64, with the published few-shot training sets."""

import functools
from typing import Annotated, Literal

from pydantic import BeforeValidator

from nlusift.data.corpora.sources import fetch
from nlusift.data.corpus import Corpus, DatasetSettings
from nlusift.data.duplicates import drop_duplicates
from nlusift.data.formats import read_utterances
from nlusift.data.typos import with_unseen_typos
from nlusift.data.utterance import Utterance

WITH_OUT_OF_SCOPE = "with_oos"
"""CLINC150's further test set: the rows of `test`, then those that are out of scope."""


def _whole(value: object) -> object:
    """Values from the command line come as text."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


@functools.cache
def out_of_scope_requests() -> list[Utterance]:
    """The 1,100 of CLINC150's validation and test sets."""
    files = fetch("clinc150")
    return read_utterances([files[f"oos/{part}/seq.in"].parent for part in ("valid", "test")])


class IntentCorpusSettings(DatasetSettings):
    name: Literal["banking77", "clinc150", "hwu64"]
    shots: Annotated[Literal[5, 10], BeforeValidator(_whole)] | None = None
    """Train on the published split with so many rows an intent. The other training rows are then the pool."""
    typos: bool = False
    """Add the test set `typos`."""

    @property
    def has_pool(self) -> bool:
        return self.shots is not None

    def load(self) -> Corpus:
        files = fetch(self.name)

        def read(part: str) -> list[Utterance]:
            return read_utterances(files[f"{part}/seq.in"].parent) if f"{part}/seq.in" in files else []

        train, valid, tests = read("train"), read("valid"), {"test": read("test")}
        if out_of_scope := read("oos/test"):
            tests[WITH_OUT_OF_SCOPE] = tests["test"] + out_of_scope
        if self.typos:
            tests["typos"] = with_unseen_typos(tests["test"])
        scored_valid = valid + read("oos/valid")
        if self.shots is None:
            return Corpus(train, valid, tests, scored_valid=scored_valid)
        # A team with ten rows an intent has no validation set of this size, so nothing may stop or calibrate on it.
        shots = read(f"train_{self.shots}")
        return Corpus(shots, (), tests, drop_duplicates(train, [shots]), scored_valid=scored_valid)
