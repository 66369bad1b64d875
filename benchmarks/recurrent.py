"""How long each side takes to first reach a validation sentence accuracy that both reach."""

import time
from pathlib import Path

from benchmarks.harness import ACCURACY_SLACK, Race, Result, isolated, races, same_allocator
from benchmarks.inputs import configured
from benchmarks.peers import plain_loop
from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans, vocabulary_form
from nlusift.training.fit import fit

CELLS = [("atis", "slot_gated"), ("atis", "att_birnn"), ("snips", "slot_gated")]


def measure(scratch: Path) -> Result:
    rows = []
    for dataset, model in CELLS:
        line = f"dataset={dataset} model={model}"
        _, data = configured(line)
        parts = ([_tagged(row) for row in part] for part in (data.base, data.valid))
        with same_allocator():
            curves = isolated(_ours, line), isolated(plain_loop.train, *parts, model == "slot_gated")
        ours, peers = (max(score for _, score in curve) for curve in curves)
        seconds = (next(at for at, score in curve if score >= min(ours, peers)) for curve in curves)
        answers = f"best {ours:.1%} and {peers:.1%}"
        rows.append(Race(f"{dataset}, {model}", "a plain loop", *seconds, answers, ours > peers - ACCURACY_SLACK))
    return races("Recurrent models, to the same validation score", rows)


def _ours(line: str) -> list[tuple[float, float]]:
    config, data = configured(line)
    start = time.perf_counter()
    _, curve = fit(
        lambda: config.model.build(data.base), data.base, data.valid, config.model, 0, runtime=config.runtime
    )
    an_epoch = (time.perf_counter() - start) / curve[-1]["epoch"]
    return [(an_epoch * point["epoch"], point["valid_sentence_acc"]) for point in curve]


def _tagged(row: Utterance) -> plain_loop.Row:
    spans = token_spans(row.text)
    return [vocabulary_form(row.text[start:end]) for start, end in spans], tags_of(row.slots, spans), row.intent or ""
