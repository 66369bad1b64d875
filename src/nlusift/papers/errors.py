"""How far two arms' intent errors overlap, and where they differ most (Shen et al., section 4.3)."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nlusift.data.corpora import sources
from nlusift.data.formats import read_utterances
from nlusift.data.utterance import Utterance
from nlusift.papers.paper import Overlap
from nlusift.report.document import Line, Table
from nlusift.report.groups import Group

_EXAMPLES = 3

Wrong = NDArray[np.bool_]
"""[seeds, test rows]"""


def overlap_tables(overlaps: Sequence[Overlap], groups: Sequence[Group]) -> Iterator[Table]:
    """The overlap is the errors that both make over those that either makes. Two seeds of one arm are its control."""
    for overlap in overlaps:
        lines = []
        for dataset, first, second in _pairs(overlap, groups):
            paper = overlap.paper.get(dataset)
            counts = [f"{side.sum(axis=1).mean():.1f}" for side in (first, second)]
            shares = [_shares(zip(first, second, strict=True)), _shares(itertools.combinations(first, 2))]
            lines.append(Line([dataset, *counts, f"{100 * paper:.2f}" if paper else "", *shares, str(len(first))]))
        if lines:
            one, other = overlap.arms
            header = ["", f"{one} errors", f"{other} errors", "paper", "overlap ± sd", f"two seeds of {one}", "seeds"]
            yield Table(overlap.title, header, lines)


def example_tables(overlaps: Sequence[Overlap], groups: Sequence[Group]) -> Iterator[Table]:
    """The records hold no text, so a row is named by its number unless its corpus is on this machine."""
    for overlap in overlaps:
        lines = []
        for dataset, first, second in _pairs(overlap, groups):
            tested, wrong = _test_rows(dataset), [first.sum(axis=0), second.sum(axis=0)]
            for lead in (wrong[0] - wrong[1], wrong[1] - wrong[0]):
                for row in np.argsort(-lead, kind="stable")[:_EXAMPLES]:
                    if lead[row] > 0:
                        said = [tested[row].text, tested[row].intent or ""] if tested else ["", ""]
                        seeds = [f"{side[row]} of {len(first)}" for side in wrong]
                        lines.append(Line([f"{dataset}, row {row + 1}", *said, *seeds]))
        if lines:
            header = ["", "utterance", "intent", *(f"{name} wrong" for name in overlap.arms)]
            yield Table(f"{overlap.title}: the test rows on which most seeds differ", header, lines, text_columns=3)


def _pairs(overlap: Overlap, groups: Sequence[Group]) -> Iterator[tuple[str, Wrong, Wrong]]:
    for dataset in dict.fromkeys(group.cell.dataset for group in groups):
        own = [group for group in groups if group.cell.dataset == dataset]
        sides = [[group for group in own if place.covers(group)] for place in overlap.arms.values()]
        if all(len(side) == 1 for side in sides):
            counted = [{seed: run.counts["test"] for seed, run in side.runs.items() if run.counts} for [side] in sides]
            if seeds := sorted(counted[0].keys() & counted[1].keys()):
                first, second = (np.array([side[seed]["intent_any_right"] for seed in seeds]) == 0 for side in counted)
                yield dataset, first, second


def _shares(pairs: Iterator[tuple[Wrong, Wrong]]) -> str:
    shares = [100 * float((one & other).sum() / (one | other).sum()) for one, other in pairs if (one | other).any()]
    if len(shares) < 2:
        return "".join(f"{share:.2f}" for share in shares)
    return f"{statistics.fmean(shares):.2f} ± {statistics.stdev(shares):.2f}"


def _test_rows(dataset: str) -> list[Utterance]:
    """None, rather than a download."""
    names = [name for name in sources.CHECKSUMS if name.startswith(f"{dataset}/")]
    downloaded = (sources.download_folder() / name for name in names)
    if names and (all(map(sources.local_file, names)) or all(path.exists() for path in downloaded)):
        return read_utterances(sources.fetch(dataset)["test/seq.in"].parent)
    return []
