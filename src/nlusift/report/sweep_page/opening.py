"""What a sweep found, in a sentence or two."""

from collections import Counter
from collections.abc import Sequence

from nlusift.report.estimates import CONTROLS, CORPUS, LOWER_IS_BETTER, RELATIVE, Estimate
from nlusift.report.groups import BASELINE
from nlusift.report.tables import by_metric, distinct_names, figure_text
from nlusift.report.verdicts import Verdict


def answer(estimates: Sequence[Estimate], verdicts: Sequence[Verdict]) -> str:
    """A paper's table is answered by its verdicts, and any other sweep by its arms' differences from their controls."""
    if outcomes := Counter(verdict.outcome for verdict in verdicts if verdict.row):
        counted = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        return f"The paper's claims, in {outcomes.total()} checks against these runs: {counted}."
    if not (rows := _main_rows(estimates)):
        return "No run has a score."
    compared = [arm for arm in CONTROLS if any(arm in row.contrasts for row in rows)]
    return " ".join(_against(rows, arm) for arm in compared[:2]) or _level(rows)


def _main_rows(estimates: Sequence[Estimate]) -> list[Estimate]:
    """The rows of one metric: the defect rate if traffic was simulated, else the first in the tables."""
    scored = by_metric([row for row in estimates if row.test_set != CORPUS])
    metrics = [row.metric for row in scored]
    metric = "defect_rate_relative" if "defect_rate_relative" in metrics else next(iter(metrics), None)
    return [row for row in scored if row.metric == metric]


def _level(rows: Sequence[Estimate]) -> str:
    sign = -1 if rows[0].metric in LOWER_IS_BETTER else 1
    name, best = max(zip(distinct_names(rows), rows, strict=True), key=lambda pair: sign * pair[1].mean)
    seeds = f" over {len(best.by_seed)} seeds" if len(best.by_seed) > 1 else ""
    figure = f"{figure_text(best.mean, best)}%{seeds}"
    if len(rows) == 1:
        return f"{best.metric} is {figure}."
    return f"The best {best.metric} is {figure} ({name}); no difference is tested, since no arm has a control."


def _against(estimates: Sequence[Estimate], arm: str) -> str:
    rows = [row for row in estimates if arm in row.contrasts]
    sign = -1 if rows[0].metric in LOWER_IS_BETTER else 1
    gains = [sign * row.contrasts[arm].difference.mean for row in rows]
    shown = [gain for row, gain in zip(rows, gains, strict=True) if row.contrasts[arm].significant]
    better, worse = sum(gain > 0 for gain in shown), sum(gain < 0 for gain in shown)
    # A gain that is shown counts for more than a larger one that is not.
    at = max(range(len(rows)), key=lambda at: (rows[at].contrasts[arm].significant and gains[at] > 0, gains[at]))
    best, control = rows[at], "the baseline" if arm == BASELINE else arm
    contrast, metric = best.contrasts[arm], RELATIVE.get(best.metric, best.metric)
    found = contrast.difference
    size = f"{100 * found.mean:+z.2f}{'%' if best.metric in RELATIVE else ' points'} (±{100 * found.margin:.2f})"
    if contrast.significant:
        doubt = ""
    elif abs(found.mean) <= found.margin:
        doubt = ", an interval that spans zero"
    else:
        doubt = ", with one seed only" if found.seeds == 1 else ", which is within chance for so many arms"
    if len(rows) == 1:
        verb = "beats" if better else "is worse than" if worse else "is not shown to differ from"
        return f"{best.group.label} {verb} {control} on {metric}: {size}{doubt}."
    losses = f", and {worse} {'is' if worse == 1 else 'are'} worse" if worse else ""
    tally = (
        f"{better} of {len(rows)} arms {'beats' if better == 1 else 'beat'}" if better else "No arm is shown to beat"
    )
    return f"{tally} {control} on {metric}{losses}; the best is {distinct_names(rows)[at]}, at {size}{doubt}."
