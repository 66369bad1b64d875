"""Everything that is wrong with a training set, worst first."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.fuzz import ratio

from nlusift.data.duplicates import dedup_key
from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.quality.findings import Finding, quoted
from nlusift.quality.out_of_fold import out_of_fold_probabilities
from nlusift.quality.scores import confusions, label_quality, strongest_rivals
from nlusift.quality.slots import missing_slots

Floats = NDArray[np.floating]

_LIKELY_WRONG = 0.3
_OVERLAP_ROWS, _OVERLAP_SHARE = 4, 0.15
_ENOUGH_ROWS, _FEW_OF_MEDIAN = 5, 0.1
_OUTLIER = 0.4
"""A row whose nearest neighbour is less than this share as near as the median row's, above unrelated texts."""
_NEAR_COSINE, _NEAR_SPELLING = 0.9, 93
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Audit:
    quality: Floats
    suggested: list[str | None]
    """For each row, the intent that fits it better than its own, if one does."""
    findings: list[Finding]


def audit(
    rows: Sequence[Utterance],
    embeddings: Floats,
    held_out: Sequence[Utterance] = (),
    confirmed: Sequence[Utterance] = (),
) -> Audit:
    """`embeddings` have length one. A person has checked the `confirmed` rows, so their labels are not questioned."""
    checks = _Checks(rows, embeddings)
    checked = {(dedup_key(row.text), row.intent) for row in confirmed}
    settled = {index for index, row in enumerate(rows) if (checks.keys[index], row.intent) in checked}
    findings = [
        *checks.conflicts(),
        *checks.leaks(held_out),
        *checks.wrong_labels(settled),
        *checks.overlaps(),
        *checks.few_rows(),
        *missing_slots(rows),
        *checks.outliers(settled),
        *checks.near_duplicates(),
    ]
    best = checks.probabilities.argmax(axis=1)
    suggested = [
        None if guess == label or index in settled else checks.intents[guess]
        for index, (guess, label) in enumerate(zip(best, checks.labels, strict=True))
    ]
    for finding in findings:
        for index in finding.rows if finding.suggested else ():
            suggested[index] = None if finding.suggested == rows[index].intent else finding.suggested
    return Audit(checks.quality, suggested, sorted(findings, key=lambda finding: -finding.severity))


class _Checks:
    def __init__(self, rows: Sequence[Utterance], embeddings: Floats) -> None:
        self.rows, self.embeddings = rows, embeddings
        names, self.labels = np.unique(np.array([row.intent for row in rows], dtype=object), return_inverse=True)
        self.intents: list[str] = names.tolist()
        self.sizes = np.bincount(self.labels)
        self.keys = [dedup_key(row.text) for row in rows]
        self.copies: dict[str, list[int]] = defaultdict(list)
        for index, key in enumerate(self.keys):
            self.copies[key].append(index)
        self.probabilities = out_of_fold_probabilities([row.text for row in rows], self.labels, embeddings)
        self.quality = label_quality(self.labels, self.probabilities)
        self.nearest, self.to_nearest = nearest_others(embeddings, np.array([self.copies[key][0] for key in self.keys]))

    def conflicts(self) -> Iterator[Finding]:
        for rows in self.copies.values():
            labels = np.unique(self.labels[rows])
            if len(labels) > 1:
                votes = np.bincount(self.labels[rows])[labels] * self.probabilities[rows[0], labels]
                best, intents = self.intents[labels[votes.argmax()]], tuple(self.intents[label] for label in labels)
                places = ", ".join(f"{self.rows[row].intent} in row {row + 1}" for row in rows[:6])
                evidence = f"{quoted(self.rows[rows[0]].text)} is {places}."
                yield Finding(
                    "conflict", 1.0, evidence, f"Give it one intent; {best} fits best.", (*rows,), intents, best
                )

    def leaks(self, held_out: Sequence[Utterance]) -> Iterator[Finding]:
        for key in dict.fromkeys(dedup_key(row.text) for row in held_out):
            if rows := self.copies.get(key):
                evidence = f"{quoted(self.rows[rows[0]].text)} is also a test or validation row, which inflates scores."
                yield Finding("test_leak", 0.9, evidence, "Remove it from the training rows.", (*rows,))

    def wrong_labels(self, settled: Collection[int]) -> Iterator[Finding]:
        rivals = strongest_rivals(self.labels, self.probabilities)
        for row in np.flatnonzero(self.quality < _LIKELY_WRONG).tolist():
            copies, label, rival = self.copies[self.keys[row]], self.labels[row], rivals[row]
            # With no other row of its intent to go by, a label cannot be judged; a conflict has a finding of its own.
            if row in settled or self.sizes[label] <= len(copies) or (self.labels[copies] != label).any():
                continue
            others = np.flatnonzero(self.labels == rival)
            like = int(others[(self.embeddings[others] @ self.embeddings[row]).argmax()])
            own, better = self.intents[label], self.intents[rival]
            evidence = (
                f"The other rows make {quoted(self.rows[row].text)} {better} ({self.probabilities[row, rival]:.0%}), "
                f"not {own} ({self.probabilities[row, label]:.0%}). Row {like + 1}, {quoted(self.rows[like].text)}, "
                f"is {better}."
            )
            severity = 1 - float(self.quality[row])
            yield Finding(
                "wrong_label",
                severity,
                evidence,
                f"Relabel it as {better}, or confirm its label.",
                (row,),
                (own, better),
                better,
            )

    def overlaps(self) -> Iterator[Finding]:
        counts = confusions(self.labels, self.probabilities)
        shares = (counts + counts.T) / (self.sizes + self.sizes[:, None])
        both_ways = (counts > 0) & (counts.T > 0) & (counts + counts.T >= _OVERLAP_ROWS)
        for one, other in np.argwhere(np.triu(both_ways & (shares >= _OVERLAP_SHARE), 1)):
            first, second = self.intents[one], self.intents[other]
            evidence = (
                f"{counts[one, other]:,} of the {self.sizes[one]:,} rows of {first} look like {second}, and "
                f"{counts[other, one]:,} of the {self.sizes[other]:,} rows of {second} look like {first}."
            )
            fix = "Merge the two intents, or decide what tells them apart and relabel."
            severity = min(0.6 + float(shares[one, other]), 1.0)
            yield Finding("overlapping_intents", severity, evidence, fix, intents=(first, second))

    def few_rows(self) -> Iterator[Finding]:
        distinct = np.bincount([label for _, label in set(zip(self.keys, self.labels, strict=True))])
        median = float(np.median(distinct))
        enough = max(_ENOUGH_ROWS, min(_FEW_OF_MEDIAN * median, 2 * _ENOUGH_ROWS))
        for label in np.flatnonzero(distinct < enough):
            intent, count = self.intents[label], int(distinct[label])
            evidence = (
                f"{intent} has {count} different text{'s' if count > 1 else ''}; the median intent has {median:g}."
            )
            fix = "Add rows, or if its name is a typo for another intent's, fix it."
            yield Finding("few_rows", 0.8 - 0.4 * count / enough, evidence, fix, intents=(intent,))

    def outliers(self, settled: Collection[int]) -> Iterator[Finding]:
        sample = self.embeddings[:: len(self.rows) // 500 + 1]
        nearness = self.to_nearest - np.quantile(sample @ sample.T, 0.1)
        usual = float(np.median(nearness))
        for row in np.flatnonzero(nearness < _OUTLIER * usual).tolist() if usual > 0 else ():
            if row not in settled and not is_out_of_scope(self.intents[self.labels[row]]):
                evidence = (
                    f"No row is like {quoted(self.rows[row].text)}: the nearest has a similarity of "
                    f"{self.to_nearest[row]:.2f}, where {np.median(self.to_nearest):.2f} is usual."
                )
                fix = "Remove it if it is garbled or out of scope; otherwise add rows like it."
                yield Finding("outlier", 0.5 - max(float(nearness[row]) / usual, 0) / 2, evidence, fix, (row,))

    def near_duplicates(self) -> Iterator[Finding]:
        """Rows of one intent and with the same slot values, whose texts differ by a few characters at most."""
        sets: dict[tuple[object, ...], list[int]] = defaultdict(list)
        first_key: dict[str, str] = {}
        for index, (row, key) in enumerate(zip(self.rows, self.keys, strict=True)):
            near = self.keys[self.nearest[index]]
            is_near = self.to_nearest[index] >= _NEAR_COSINE and ratio(key, near) >= _NEAR_SPELLING
            first_key.setdefault(key, first_key.setdefault(near, key) if is_near else key)
            values = tuple((slot.type, dedup_key(row.value(slot))) for slot in row.slots)
            sets[first_key[key], row.intent, values].append(index)
        for first, *others in sets.values():
            if others:
                evidence = (
                    f"Row {first + 1}, {quoted(self.rows[first].text)}, is all but repeated in row {others[0] + 1}, "
                    f"{quoted(self.rows[others[0]].text)}{f', and {len(others) - 1:,} more' if others[1:] else ''}."
                )
                yield Finding("near_duplicate", 0.1, evidence, "One of them is enough.", (first, *others))


def nearest_others(embeddings: Floats, groups: NDArray[np.integer]) -> tuple[NDArray[np.int64], Floats]:
    """Each row's nearest row outside its own group, and their cosine."""
    nearest, cosines = np.zeros(len(groups), dtype=np.int64), np.zeros(len(groups))
    for start in range(0, len(groups), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        products = embeddings[rows] @ embeddings.T
        products[groups[rows, None] == groups] = -1
        nearest[rows], cosines[rows] = products.argmax(axis=1), products.max(axis=1)
    return nearest, cosines
