"""From a pool to picks: scan it, skip duplicates, let the strategy pick, and fetch the picked rows with reasons."""

import functools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nlusift.data.split_texts import SplitTexts
from nlusift.data.utterance import Utterance
from nlusift.selection.candidates import Candidates, Mask, Spill, count_equals
from nlusift.selection.evidence import Evidence
from nlusift.selection.guesses import with_guesses
from nlusift.selection.picks import Group, Pick, Reasons
from nlusift.selection.scan import ScanJob, Scanned, scan
from nlusift.selection.settings import SelectionSettings, Survey
from nlusift.selection.shards import Shard

ScanMap = Callable[[Callable[[ScanJob], Scanned], Sequence[ScanJob]], Iterable[Scanned]]
"""Like `map`: results in the jobs' order. Jobs and results can be pickled, and workers must see the scratch folder."""


@dataclass(frozen=True)
class Selection:
    picks: list[Pick]
    labels: Counter[str | None]
    """The pool's rows by class; None counts those without a class or a text."""
    unlabelled: int
    """Rows with a text and no intent."""
    known: int
    """Rows skipped as duplicates of known rows."""
    repeated: int
    """Rows skipped as duplicates of earlier rows of the pool."""
    groups: Sequence[Group]
    notes: Sequence[str]
    """The strategy's own."""


def select(
    pool: Sequence[Shard],
    settings: SelectionSettings,
    evidence: Evidence,
    *,
    n: int,
    seed: int,
    known: Sequence[Shard] = (),
    skip_repeats: bool = False,
    labelled_only: bool = False,
    scratch: Path | None = None,
    scan_map: ScanMap = map,
) -> Selection:
    """Pick from a pool of any size. Both the command and a run call this.

    Duplicates of `known` rows are never picked. With `skip_repeats`, a text's first row stands for its copies.
    """
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".selecting-") as folder:
        light = Evidence(evidence.target, evidence.scores, model=evidence.model)
        spell = evidence.align.domain if evidence.target == "domain" else evidence.align.intent
        jobs = [
            ScanJob(shard, settings, light, spell, bool(known) or skip_repeats, Path(folder, str(number)))
            for number, shard in enumerate(pool)
        ]
        scans = list(scan_map(scan, jobs))
        labels = sum((scanned.labels for scanned in scans), Counter[str | None]())
        spill = Spill([file for scanned in scans for file in scanned.files], labels.total())
        eligible, groups = _classed(spill, labels, per_class=settings.per_class)
        unlabelled = sum(scanned.unlabelled for scanned in scans)
        if not eligible.any() and not settings.needs_scores:  # a pool without labels can still be drawn from
            eligible = spill.column("unlabelled", np.bool_)
            labels = Counter({"": unlabelled, None: spill.rows - unlabelled})
        if labelled_only or settings.needs_labels:
            eligible &= ~spill.column("unlabelled", np.bool_)
        counts, skipped = _skip_duplicates(spill, eligible, known, repeats=skip_repeats)
        fetch = functools.partial(_fetch, shards=pool, scans=scans, spill=spill)
        found = settings.pick(Candidates(spill, evidence, eligible, groups, fetch, counts), n, seed)
        survey = found if isinstance(found, Survey) else Survey(found)
        rows, classes = fetch([position for position, _ in survey.ranking])

    rows = list(map(evidence.align, rows))
    # A strategy explains a row under the class that it was ranked in, which may be the model's guess.
    classed = (_with_class(row, name, evidence) for row, name in zip(rows, classes, strict=True))
    guessed = with_guesses(rows, evidence.model) if evidence.model else [(row, Reasons()) for row in rows]
    picks = []
    for (position, ranked), explained, (row, guess) in zip(
        survey.ranking, settings.reasons(classed, evidence), guessed, strict=True
    ):
        count = None if counts is None else int(counts[position])
        usual = Reasons(reason=f"Picked by selection={settings.name}.", count=count)
        picks.append(Pick(position, row, usual | Reasons.of(ranked) | Reasons.of(explained) | guess))
    return Selection(picks, labels, unlabelled, *skipped, survey.groups, survey.notes)


def _with_class(row: Utterance, name: str, evidence: Evidence) -> Utterance:
    return replace(row, domain=name or None) if evidence.target == "domain" else replace(row, intent=name or None)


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


def _skip_duplicates(
    spill: Spill, eligible: Mask, known: Sequence[Shard], *, repeats: bool
) -> tuple[NDArray[np.int32] | None, tuple[int, int]]:
    """Strike duplicates from `eligible`. Gives each row's copies, and how many were of known and of earlier rows."""
    if not known and not repeats:
        return None, (0, 0)
    keys = spill.column("key", np.uint64)
    known_keys = [SplitTexts.of(rows["text"]).keys() for shard in known for rows in shard.batches()]
    before = int(eligible.sum())
    if known_keys:
        eligible &= ~pl.Series(keys).is_in(pl.Series(np.concatenate(known_keys)).implode()).to_numpy()
    unknown, counts = int(eligible.sum()), None
    if repeats:
        counts = count_equals(keys, eligible)
        eligible &= counts > 0
    return counts, (before - unknown, unknown - int(eligible.sum()))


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
