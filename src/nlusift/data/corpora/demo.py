"""A small synthetic corpus, generated from `demo_grammar.toml`."""

import bisect
import functools
import itertools
import random
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from nlusift.data.corpus import TRAFFIC, TRAFFIC_NOTE, Corpus, DatasetSettings
from nlusift.data.utterance import Slot, Utterance

TRAIN, VALID, TEST = 1500, 300, 400
ZIPF_EXPONENT = 0.7
"""Lower makes rare words commoner, and the corpus harder."""
NOTE = "The demo corpus is synthetic: a grammar wrote it, and its figures say nothing of real speech."


class DemoSettings(DatasetSettings):
    name: str = "demo"
    pool: Literal["train", "traffic"] = "train"

    @property
    def pool_name(self) -> str:
        return "" if self.pool == "train" else self.pool

    def load(self) -> Corpus:
        rows = _generate()
        return Corpus(
            train=rows[:TRAIN],
            valid=rows[TRAIN : TRAIN + VALID],
            tests={"test": rows[TRAIN + VALID :]},
            notes=(NOTE, TRAFFIC_NOTE) if self.pool == TRAFFIC else (NOTE,),
            has_tail=self.pool == TRAFFIC,
        )


@functools.cache
def _generate() -> tuple[Utterance, ...]:
    """Distinct utterances in random order, the same on every machine."""
    grammar = tomllib.loads(Path(__file__).with_name("demo_grammar.toml").read_text(encoding="utf-8"))
    rules = {name: [choice.strip() for choice in rule.split("|")] for name, rule in grammar["rules"].items()}
    intents = itertools.cycle((domain, intent) for domain, names in grammar["domains"].items() for intent in names)
    draw = random.Random(0).random
    rows: dict[str, Utterance] = {}
    while len(rows) < TRAIN + VALID + TEST:
        domain, intent = next(intents)
        text, slots = "", []
        for phrase, slot_type in _expand(f"<opening> <{intent}> <closing>", rules, draw):
            text = f"{text} {phrase}".lstrip()
            if slot_type:
                slots.append(Slot(slot_type, len(text) - len(phrase), len(text)))
        rows.setdefault(text, Utterance(text, intent, domain, tuple(slots), no_slots=not slots))
    return tuple(sorted(rows.values(), key=lambda _: draw()))


def _expand(pattern: str, rules: Mapping[str, list[str]], draw: Callable[[], float]) -> Iterator[tuple[str, str]]:
    """A pattern's phrases, each with its slot type or with none. A rule's choices follow Zipf's law."""
    for bracket, name in re.findall(r"([<{]?)([^\s>}]+)", pattern):
        if not bracket:
            yield name, ""
            continue
        bounds = list(itertools.accumulate(rank**-ZIPF_EXPONENT for rank in range(1, len(rules[name]) + 1)))
        choice = rules[name][bisect.bisect(bounds, draw() * bounds[-1])]
        if bracket == "{":
            yield choice, name
        else:
            yield from _expand(choice, rules, draw)
