"""From a pool to picks: scan it, skip duplicates, let the strategy pick, and fetch the picked rows with reasons."""

import functools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.attribution.attributed import Attributed
from nlusift.attribution.word_scores import word_scores
from nlusift.data.utterance import MODEL_LABELLED, Target, Utterance
from nlusift.models.protocol import Model
from nlusift.selection.candidates import Candidates, Mask, Spill, chain_equals
from nlusift.selection.evidence import Evidence
from nlusift.selection.reasons import with_reasons
from nlusift.selection.scan import ScanJob, Scanned, scan
from nlusift.selection.settings import SelectionSettings
from nlusift.selection.shards import MemoryShard, Shard
from nlusift.selection.words import SplitTexts

ScanMap = Callable[[Callable[[ScanJob], Scanned], Sequence[ScanJob]], Iterable[Scanned]]
"""Like `map`: results in the jobs' order. Jobs and results can be pickled, and workers must see the scratch folder."""


@dataclass(frozen=True)
class Pick:
    row: int
    """The position in the pool, from 0, counted on through its shards."""
    utterance: Utterance


@dataclass(frozen=True)
class Selection:
    picks: list[Pick]
    labels: Counter[str | None]
    """The pool's rows by class; None counts those without a class or a text."""
    model_labelled: int
    known: int
    """Rows skipped as duplicates of known rows."""
    repeated: int
    """Rows skipped as duplicates of earlier rows of the pool."""


def select_rows(
    pool: Sequence[Utterance],
    settings: SelectionSettings,
    *,
    n: int,
    seed: int,
    target: Target,
    attributed: Sequence[Attributed] | None,
    model: Model | None,
) -> list[Pick]:
    """Pick as the paper does, duplicates and all. Strategies that go by words pick only rows that score above zero."""
    evidence = Evidence(target, word_scores(attributed or ()), attributed or (), model)
    return select_shards([MemoryShard(pool)], settings, evidence, n=n, seed=seed, known=None).picks


def select_shards(
    shards: Sequence[Shard],
    settings: SelectionSettings,
    evidence: Evidence,
    *,
    n: int,
    seed: int,
    known: Sequence[Shard] | None,
    scratch: Path | None = None,
    scan_map: ScanMap = map,
) -> Selection:
    """Pick from a pool of any size, skipping duplicates of earlier rows and of `known` ones, unless that is None."""
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".selecting-") as folder:
        jobs = [
            ScanJob(shard, settings, replace(evidence, attributed=()), known is not None, Path(folder, str(number)))
            for number, shard in enumerate(shards)
        ]
        scans = list(scan_map(scan, jobs))
        labels = sum((scanned.labels for scanned in scans), Counter[str | None]())
        spill = Spill([file for scanned in scans for file in scanned.files], labels.total())
        fetch = functools.partial(_fetch, shards=shards, scans=scans, spill=spill)
        candidates = Candidates(spill, evidence, *_classed(spill, labels, per_class=settings.per_class), fetch)
        skipped = (0, 0) if known is None else _skip_duplicates(spill, candidates.eligible, known)
        ranking = settings.pick(candidates, n, seed)
        rows, classes = fetch([position for position, _ in ranking])

    labelled = _labelled(rows, classes, evidence)
    reasons = [
        {**_as_reasons(score), **reason} | ({} if after is before else {"labels": MODEL_LABELLED})
        for (_, score), reason, before, after in zip(
            ranking, settings.reasons(labelled, evidence), rows, labelled, strict=True
        )
    ]
    picks = [Pick(position, row) for (position, _), row in zip(ranking, with_reasons(labelled, reasons), strict=True)]
    return Selection(picks, labels, sum(scanned.model_labelled for scanned in scans), *skipped)


def _as_reasons(score: float | Mapping[str, Any] | None) -> Mapping[str, Any]:
    return score if isinstance(score, Mapping) else {} if score is None else {"score": score}


def _classed(spill: Spill, labels: Counter[str | None], *, per_class: bool) -> tuple[Mask, NDArray[np.int32]]:
    """Which rows have a class, and each row's group."""
    eligible, groups = np.ones(spill.rows, dtype=bool), np.zeros(spill.rows, dtype=np.int32)
    if per_class or labels[None]:
        classes = pl.Enum(sorted(label for label in labels if label is not None))
        for positions, frame in spill.read("label"):
            eligible[positions] = frame["label"].is_not_null().to_numpy()
            if per_class:
                groups[positions] = frame["label"].cast(classes).to_physical().fill_null(0).to_numpy()
    return eligible, groups


def _skip_duplicates(spill: Spill, eligible: Mask, known: Sequence[Shard]) -> tuple[int, int]:
    """Strike duplicates from `eligible`, and count those of known rows and those of earlier rows."""
    keys = spill.column("key", np.uint64)
    known_keys = [SplitTexts.of(rows["text"]).keys() for shard in known for rows in shard.batches()]
    before = int(eligible.sum())
    if known_keys:
        eligible &= ~pl.Series(keys).is_in(pl.Series(np.concatenate(known_keys)).implode()).to_numpy()
    unknown = int(eligible.sum())
    eligible &= chain_equals(keys, eligible)[0]
    return before - unknown, unknown - int(eligible.sum())


def _fetch(
    positions: Sequence[int], shards: Sequence[Shard], scans: Sequence[Scanned], spill: Spill
) -> tuple[list[Utterance], list[str]]:
    """The rows at these positions of the pool, and the classes that the scan gave them."""
    wanted = np.sort(np.array(positions, dtype=np.int64))
    batches = spill.read("row", "label")
    found: list[tuple[Utterance, str]] = []
    for shard, scanned in zip(shards, scans, strict=True):
        parts = []
        for _, (span, frame) in zip(scanned.files, batches, strict=False):
            parts.append(frame[wanted[slice(*np.searchsorted(wanted, [span.start, span.stop]))] - span.start].rows())
        if numbers := [number for part in parts for number, _ in part]:
            found += zip(shard.take(numbers), (label for part in parts for _, label in part), strict=True)
    in_order = [found[index] for index in np.searchsorted(wanted, positions).tolist()]
    return [row for row, _ in in_order], [label for _, label in in_order]


def _labelled(rows: Sequence[Utterance], classes: Sequence[str], evidence: Evidence) -> list[Utterance]:
    """Fill in the model's labels where a row has no class or no intent. No label of the user's is replaced."""
    labelled = list(rows)
    missing = [index for index, row in enumerate(rows) if None in (row.intent, row.label(evidence.target))]
    if missing and evidence.model is not None:
        for index, guess in zip(missing, evidence.model.predict([rows[index].text for index in missing]), strict=True):
            row = rows[index]
            labels = {"intent": row.intent or guess.intent, "domain": row.domain or guess.domain}
            labels[evidence.target] = classes[index] or guess.label(evidence.target)
            slots = row.slots if row.slots or row.intent else guess.slots
            labelled[index] = Utterance(row.text, labels["intent"], labels["domain"], slots, row.extra)
    return labelled
