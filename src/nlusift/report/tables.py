"""Estimates and verdicts, laid out as tables."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from nlusift.report.document import Line, Table
from nlusift.report.estimates import CONTROLS, CORPUS, RELATIVE, SIZE, VOCABULARY, Estimate
from nlusift.report.statistics import Difference
from nlusift.report.verdicts import Verdict

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

_HEADLINE = {"ece", "oos_auroc", "intent_acc", "slot_f1", VOCABULARY, SIZE, "defect_rate", "defect_rate_relative"}
_ORDER = ["intent_acc", "intent_acc_any", "domain_acc", "slot_f1", "sentence_acc", "semer", "semer_relative"]


def gather(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Items by key, both in the order first seen."""
    gathered = defaultdict(list)
    for item in items:
        gathered[key(item)].append(item)
    return dict(gathered)


def headline(estimates: Sequence[Estimate]) -> list[Estimate]:
    """The metrics that a short report shows: the usual few, and any that the paper gives. One arm shows them all."""
    if len({row.group for row in estimates}) == 1:
        return list(estimates)
    shown = {(row.group.block, row.metric) for row in estimates if row.figure is not None or row.metric in _HEADLINE}
    shown |= {(row.group.block, "semer") for row in estimates if row.metric == "domain_acc"}
    shown |= {(block, RELATIVE.get(metric, metric)) for block, metric in shown}
    return [row for row in estimates if (row.group.block, row.metric) in shown]


def marked(name: str, stand_in: bool) -> str:
    return f"{name} (stand-in)" if stand_in else name


def block_name(rows: Sequence[Estimate]) -> str:
    return marked(rows[0].group.block, any(row.stand_in for row in rows))


def by_metric(rows: Sequence[Estimate]) -> list[Estimate]:
    return sorted(rows, key=lambda row: _ORDER.index(row.metric) if row.metric in _ORDER else len(_ORDER))


def score_tables(estimates: Sequence[Estimate]) -> Iterator[Table]:
    for rows in gather(estimates, lambda row: row.group.block).values():
        block = block_name(rows)
        for test_set, tested in gather(rows, lambda row: row.test_set).items():
            yield _score_table(block if test_set in ("test", CORPUS) else f"{block}, tested on {test_set}", tested)


def _score_table(title: str, rows: Sequence[Estimate]) -> Table:
    controls = [arm for arm in CONTROLS if any(arm in row.contrasts for row in rows)]
    has_paper = any(row.figure is not None for row in rows)
    header = ["", *(["paper"] if has_paper else []), "mean ± sd", "seeds", *(f"vs {arm}" for arm in controls)]
    lines = []
    for metric, arms in gather(by_metric(rows), lambda row: row.metric).items():
        is_corpus = arms[0].test_set == CORPUS
        if not is_corpus:
            reach = [_detectable(arms, arm) for arm in controls]
            lines.append(Line([metric, *[""] * (len(header) - len(reach) - 1), *reach], heading=True))
        for row in arms:
            ours = mean_text(row)
            cells = [metric if is_corpus else row.group.label, *([paper_text(row)] if has_paper else []), ours]
            lines.append(Line([*cells, str(len(row.by_seed)), *(contrast_text(row, arm) for arm in controls)]))
    return Table(title, header, lines)


def verdict_tables(verdicts: Sequence[Verdict]) -> Iterator[Table]:
    judged = [(verdict.row, verdict) for verdict in verdicts if verdict.row]
    for text, found in gather(judged, lambda pair: pair[1].claim.text).items():
        all_stand_in = all(row.stand_in for row, _ in found)
        lines = []
        blocks = gather(found, lambda pair: pair[0].group.block)
        nested = len(blocks) < len(found)
        for block, members in blocks.items():
            block = marked(block, members[0][0].stand_in and not all_stand_in)
            if nested:
                lines.append(Line([block, "", "", ""], heading=True))
            for name, (row, verdict) in zip(distinct_names([row for row, _ in members]), members, strict=True):
                lines.append(Line([(name or row.metric) if nested else block, *verdict_cells(verdict)]))
        title = f"Claim{' (judged on a stand-in)' if all_stand_in else ''}: {text}"
        yield Table(title, ["", "paper", "ours (95%)", "verdict"], lines)
    if untested := [Line([verdict.claim.text, verdict.outcome]) for verdict in verdicts if not verdict.row]:
        yield Table("Claims that no run bears on", ["", "verdict"], untested)


def verdict_cells(verdict: Verdict) -> list[str]:
    """The paper's figure, ours, and the outcome."""
    outcome = ", ".join(filter(None, [verdict.outcome, verdict.reason]))
    if verdict.row is None:
        return ["", "", outcome]
    signed = not verdict.claim.is_level
    paper, ours = (figure_text(value, verdict.row, signed) for value in (verdict.paper, verdict.ours))
    return [paper, ours + ("" if verdict.margin is None else _margin(verdict.margin)), outcome]


def distinct_names(rows: Sequence[Estimate]) -> list[str]:
    """A name for each row, made of whatever differs among them."""
    parts = [(row.group.block, row.group.label, row.test_set, row.metric) for row in rows]
    differs = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    return [", ".join(itertools.compress(own, differs)) for own in parts]


def mean_text(row: Estimate) -> str:
    return figure_text(row.mean, row) + ("" if row.sd is None else f" ± {100 * row.sd:.2f}")


def figure_text(value: float | None, row: Estimate, signed: bool = False) -> str:
    if value is None:
        return ""
    if row.test_set == CORPUS:
        return f"{value:,.0f}"
    return f"{100 * value:+z.2f}" if signed or row.metric in RELATIVE else f"{100 * value:.2f}"


def paper_text(row: Estimate) -> str:
    return starred(figure_text(row.figure, row), bool(row.figure_significant))


def starred(text: str, significant: bool) -> str:
    return f"*{text}" if significant else text


def _margin(margin: float) -> str:
    return f" (±{100 * margin:.2f})"


def contrast_text(row: Estimate, arm: str) -> str:
    contrast = row.contrasts.get(arm)
    if contrast is None:
        return ""
    return starred(difference_text(contrast.difference, len(row.by_seed)), contrast.significant)


def difference_text(found: Difference, seeds: int) -> str:
    return f"{100 * found.mean:+z.2f}{_margin(found.margin)}" + (f" [{found.seeds}]" if found.seeds < seeds else "")


def _detectable(rows: Sequence[Estimate], arm: str) -> str:
    found = (row.contrasts[arm].difference.detectable for row in rows if arm in row.contrasts)
    sizes = [float(f"{100 * size:.2g}") for size in found if size]
    return f"MDE {range_text(sizes)}" if sizes else ""


def range_text(values: Sequence[Any]) -> str:
    known = sorted(value for value in values if value is not None)
    return "–".join(dict.fromkeys(f"{value:g}" for value in known[:1] + known[-1:]))
