"""A verdict on each claim of a paper."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from nlusift.papers.paper import Claim, Paper
from nlusift.report.estimates import LOWER_IS_BETTER, RELATIVE, Estimate
from nlusift.report.groups import BASELINE, Group
from nlusift.report.statistics import seed_margin
from nlusift.report.verdicts import CONTRADICTED, NOT_CLAIMED, NOT_SEEN, REPRODUCED, SEEN, UNRESOLVED, Verdict


def judge(estimates: Sequence[Estimate], paper_of: Mapping[Group, Paper], own: Paper | None) -> Iterator[Verdict]:
    """All the claims of the table's own paper; in any other sweep, those that its runs bear on."""
    for paper in [own] if own else {paper.source: paper for paper in paper_of.values()}.values():
        for claim in paper.claims:
            rows = [row for row in estimates if paper_of.get(row.group) is paper and _bears_on(claim, row, paper)]
            if claim.is_level:
                verdicts = [_level(claim, row, row.figure) for row in rows if row.figure is not None]
            else:
                compared = [row for row in rows if claim.against in row.contrasts]
                verdicts = [_effect(claim, row, _paper_effect(claim, row, estimates)) for row in compared]
            yield from verdicts
            if own and not verdicts:
                yield Verdict(claim, UNRESOLVED, "not run")


def _bears_on(claim: Claim, row: Estimate, paper: Paper) -> bool:
    """Of a claim's metrics, only those that the paper reports for the cell count: ATIS has two intent accuracies."""
    reported = any(row.metric in metrics for metrics in paper.values(row.group).values())
    return reported and claim.covers(row.group) and row.test_set in claim.test_sets and row.metric in claim.metrics


def _level(claim: Claim, row: Estimate, figure: float) -> Verdict:
    """The paper used this same test set, so only the seeds' variation stands between its figure and ours.

    Another model's or another corpus's score says nothing about that figure.
    """
    if claim.expect == "equals":
        return Verdict(claim, REPRODUCED if row.mean == figure else CONTRADICTED, "", row, figure, row.mean)
    if row.stand_in or len(row.by_seed) == 1:
        return Verdict(claim, UNRESOLVED, "" if row.stand_in else "one seed", row, figure, row.mean)
    margin = float(seed_margin(np.array(list(row.by_seed.values()))))
    outcome = _side(_sign(row) * (row.mean - figure) + claim.tolerance, margin)
    return Verdict(claim, outcome, "", row, figure, row.mean, margin)


def _effect(claim: Claim, row: Estimate, paper: float | None) -> Verdict:
    contrast = row.contrasts[claim.against]
    found = contrast.difference
    sign = _sign(row) * (-1 if claim.expect == "worse" else 1)
    falls_short = paper is not None and sign * found.mean + found.margin < sign * paper
    if row.figure_significant is False:
        outcome, reason = NOT_CLAIMED, "not significant in the paper"
    elif found.seeds == 1:
        outcome, reason = UNRESOLVED, "one seed"
    elif claim.expect == "holds":
        outcome, reason = _side(sign * found.mean + claim.tolerance, found.margin), ""
    elif contrast.significant and sign * found.mean > 0:
        outcome, reason = REPRODUCED, "but smaller" if falls_short else ""
    elif contrast.significant:
        outcome, reason = CONTRADICTED, "opposite sign"
    elif falls_short:
        outcome, reason = CONTRADICTED, "size ruled out"
    else:
        outcome, reason = UNRESOLVED, ""
    if row.stand_in:
        outcome = {REPRODUCED: SEEN, CONTRADICTED: NOT_SEEN}.get(outcome, outcome)
    return Verdict(claim, outcome, reason, row, paper, found.mean, found.margin)


def _side(lead: float, margin: float) -> str:
    """Which side of a limit an interval lies on."""
    return REPRODUCED if lead - margin >= 0 else CONTRADICTED if lead + margin < 0 else UNRESOLVED


def _sign(row: Estimate) -> int:
    return -1 if row.metric in LOWER_IS_BETTER else 1


def _paper_effect(claim: Claim, row: Estimate, estimates: Sequence[Estimate]) -> float | None:
    if row.metric in RELATIVE and claim.against == BASELINE:
        return row.figure
    place = (row.group.block, row.test_set, row.metric, claim.against)
    for other in estimates:
        is_control = (other.group.block, other.test_set, other.metric, other.group.cell.arm) == place
        if is_control and other.figure is not None and row.figure is not None:
            return row.figure - other.figure
    return None
