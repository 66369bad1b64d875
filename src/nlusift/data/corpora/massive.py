"""MASSIVE (en-US), with a choice of pools."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import polars as pl
import regex

from nlusift.data.corpora.sources import fetch
from nlusift.data.corpus import TRAFFIC, TRAFFIC_NOTE, Corpus, DatasetSettings, with_slots_marked
from nlusift.data.duplicates import drop_duplicates
from nlusift.data.formats import read_utterances
from nlusift.data.utterance import Slot, Utterance


class MassiveSettings(DatasetSettings):
    name: str = "massive"
    pool: Literal["train", "traffic", "slurp"] = "train"

    @property
    def pool_name(self) -> str:
        return "" if self.pool == "train" else self.pool

    @property
    def has_pool(self) -> bool:
        return self.pool == "slurp"

    def load(self) -> Corpus:
        rows = with_slots_marked(read_utterances(fetch("massive")["en-US.jsonl"]))
        train, valid, test = ([r for r in rows if r.extra["partition"] == part] for part in ("train", "dev", "test"))
        if self.pool != "slurp":
            notes = (TRAFFIC_NOTE,) if self.pool == TRAFFIC else ()
            return Corpus(train, valid, {"test": test}, notes=notes, has_tail=True)
        files = fetch("slurp")
        pool, test = slurp_pool(
            test,
            pl.read_ndjson(files["test.jsonl"]).select("slurp_id", "recordings").to_dicts(),
            pl.read_ndjson(files["multi_slurp_hermit_predictions.jsonl"]).to_dicts(),
        )
        note = (
            f"The pool stands in for live traffic: {len(pool):,} of SLURP's ASR transcripts, model-labelled. They were "
            f"spoken from half of MASSIVE's test set, so every arm is scored on the other {len(test):,} rows."
        )
        return Corpus(train, valid, {"test": test}, pool=pool, notes=(note,), has_tail=True)


def slurp_pool(
    test: Sequence[Utterance], sentences: Iterable[Mapping[str, Any]], hypotheses: Iterable[Mapping[str, Any]]
) -> tuple[list[Utterance], list[Utterance]]:
    """A pool of one recording for each of half of the test ids, and the test rows of the other half.

    The halves are the same at every seed. A sentence or transcript that repeats a remaining test row is left out.
    """
    draw = random.Random(0).random
    order = sorted(range(len(test)), key=lambda _: draw())
    spoken, kept = ([test[index] for index in sorted(half)] for half in (order[::2], order[1::2]))
    ids = {recording["file"]: str(row["slurp_id"]) for row in sentences for recording in row["recordings"]}
    recordings = defaultdict(list)
    for hypothesis in hypotheses:
        recordings[ids[hypothesis["file"]]].append(hypothesis)
    choices = (recordings[str(row.extra["id"])] for row in drop_duplicates(spoken, [kept]))
    pool = [_utterance(choice[int(draw() * len(choice))]) for choice in choices if choice]
    return with_slots_marked(drop_duplicates(pool, [kept])), kept


def _utterance(hypothesis: Mapping[str, Any]) -> Utterance:
    """Entities come without offsets, so each takes the first free place where its words stand."""
    text = hypothesis["text"]
    slots: list[Slot] = []
    for entity in hypothesis["entities"]:
        places = (match.span() for match in regex.finditer(rf"(?<!\w){regex.escape(entity['filler'])}(?!\w)", text))
        for start, end in places:
            if all(end <= slot.start or start >= slot.end for slot in slots):
                slots.append(Slot(entity["type"], start, end))
                break
    intent = f"{hypothesis['scenario']}_{hypothesis['action']}"
    slots.sort(key=lambda slot: slot.start)
    extra = {"recording": hypothesis["file"]}
    return Utterance(text, intent, hypothesis["scenario"], tuple(slots), extra, no_slots=not slots)
