"""Each group's figure for each test set and metric, and its differences from its controls."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from nlusift.metrics import scores
from nlusift.report.groups import BASELINE, Group, control_of
from nlusift.report.statistics import ALPHA, Difference, Sample, holm, paired

CONTROLS = (BASELINE, "random", "frequency")
VOCABULARY = "useful_vocab"
SIZE = "relative_size"
"""An export's folder, as a share of its teacher's weights."""
CORPUS = "corpus"
"""The test set under which a corpus's own statistics are recorded. They are counts, not fractions."""

RELATIVE = {"semer_relative": "semer", "defect_rate_relative": "defect_rate"}
"""Metrics that are also given as a change relative to the baseline."""

LOWER_IS_BETTER = {*scores.LOWER_IS_BETTER, *RELATIVE, *RELATIVE.values(), VOCABULARY, SIZE}

_SAME_SIZE = 0.05


@dataclass(frozen=True)
class Contrast:
    difference: Difference
    p_holm: float | None

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


@dataclass
class Estimate:
    """One line of the summary."""

    group: Group
    test_set: str
    metric: str
    by_seed: dict[int, float]
    figure: float | None = None
    """A paper's figure for the same thing."""
    figure_significant: bool | None = None
    """Whether the paper marks that figure as significant; None, where it tests none."""
    stand_in: bool = False
    """Whether its data, model or sizes are other than those behind that paper's figures."""
    contrasts: dict[str, Contrast] = field(default_factory=dict)
    """By the control's arm."""

    @property
    def mean(self) -> float:
        return float(np.mean(list(self.by_seed.values())))

    @property
    def sd(self) -> float | None:
        return float(np.std(list(self.by_seed.values()), ddof=1)) if len(self.by_seed) > 1 else None


def estimate(groups: Sequence[Group], more_controls: Collection[str] = ()) -> list[Estimate]:
    estimates = []
    for group in groups:
        values = _values(group, control_of(group, BASELINE, groups))
        estimates += [Estimate(group, *key, by_seed) for key, by_seed in values.items()]
    _add_contrasts(estimates, groups, [*CONTROLS, *sorted(set(more_controls).difference(CONTROLS))])
    return estimates


def _values(group: Group, baseline: Group | None) -> dict[tuple[str, str], dict[int, float]]:
    values: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for seed, run in group.runs.items():
        for test_set, metrics in run.record.metrics.items():
            for metric, value in metrics.items():
                values[test_set, metric][seed] = value
        if run.record.useful_vocab is not None:
            values["test", VOCABULARY][seed] = run.record.useful_vocab
        if SIZE in (details := run.record.details.get("sparsity", {})):
            values["test", SIZE][seed] = details[SIZE]
    controls = _values(baseline, None) if baseline else {}
    for relative, metric in RELATIVE.items():
        for key in [key for key in controls if key[1] == metric and key in values]:
            control = {seed: value for seed, value in controls[key].items() if seed in values[key]}
            if total := sum(control.values()):
                unit = total / len(control)
                values[key[0], relative] = {seed: (values[key][seed] - value) / unit for seed, value in control.items()}
    return dict(values)


def _add_contrasts(estimates: Sequence[Estimate], groups: Sequence[Group], arms: Sequence[str]) -> None:
    """Set each estimate against its controls. Holm's family is a table's arms, for one metric and one control."""

    def sample(group: Group, seed: int, test_set: str, metric: str) -> Sample | None:
        return group.runs[seed].sample(test_set, metric) if seed in group.runs else None

    controls = {(group, arm): control_of(group, arm, groups) for group in groups for arm in arms}
    families: dict[tuple[str, ...], list[tuple[Estimate, Difference]]] = defaultdict(list)
    for row in estimates:
        for arm in arms:
            control = controls[row.group, arm]
            if control is None or not _is_control(control, row.group):
                continue
            metric = RELATIVE.get(row.metric, row.metric)
            both = ([sample(side, seed, row.test_set, metric) for side in (row.group, control)] for seed in row.by_seed)
            pairs = [(ours, theirs) for ours, theirs in both if ours and theirs]
            if pairs and (row.metric not in RELATIVE or any(theirs.score for _, theirs in pairs)):
                difference = paired(*zip(*pairs, strict=True), relative=row.metric in RELATIVE)
                families[arm, row.group.block, row.test_set, row.metric].append((row, difference))
    for (arm, *_), family in families.items():
        corrected = iter(holm([difference.p for _, difference in family if difference.p is not None]))
        for row, difference in family:
            row.contrasts[arm] = Contrast(difference, None if difference.p is None else next(corrected))


def _is_control(control: Group, group: Group) -> bool:
    """Nothing is a control for the baseline, and `frequency` is one only for arms that keep about as many words."""
    if control.cell.arm != "frequency":
        return group.cell.arm != BASELINE
    sizes = (
        [side.runs[seed].record.useful_vocab or 0 for side in (group, control)]
        for seed in group.runs.keys() & control.runs.keys()
    )
    return all(abs(ours - theirs) < _SAME_SIZE * theirs for ours, theirs in sizes)
