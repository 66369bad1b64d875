"""ATIS and Snips, in the splits of Goo et al. that both papers use."""

from typing import Literal

from nlusift.data.corpora.shifted import shifted_tests
from nlusift.data.corpora.sources import fetch
from nlusift.data.corpus import Corpus, DatasetSettings, with_slots_marked
from nlusift.data.formats import read_utterances
from nlusift.data.splits import partition

SNIPS_BASE_SIZE = 8192


class BenchmarkSettings(DatasetSettings):
    name: Literal["atis", "snips"]
    shifted: bool = False
    """Add the test sets `rewrites` and `misspellings`."""

    def load(self) -> Corpus:
        files = fetch(self.name)
        train, valid, test = (
            with_slots_marked(read_utterances(files[f"{part}/seq.in"].parent)) for part in ("train", "valid", "test")
        )
        tests, notes = {"test": test}, []
        if self.shifted:
            tests |= shifted_tests(self.name)
            notes.append("The rewrites and misspellings are the public test sets of Sengupta et al. (2021).")
        if self.shifted and self.name == "snips":
            train, valid = partition(train, len(train) - len(valid), seed=0, duplicates_together=True)
            notes.append(
                f"Snips is validated on {len(valid)} rows taken out of its training set, "
                "because its rewrites and misspellings derive from its usual validation set."
            )
        base_size = SNIPS_BASE_SIZE if self.name == "snips" else None
        return Corpus(train, valid, tests, base_size=base_size, notes=tuple(notes))
