"""The report of a sweep or a run, from its records alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from rich.console import Group as Stack
from rich.text import Text

from nlusift.atomic import atomic
from nlusift.data.formats import write_csv
from nlusift.report import brief
from nlusift.report.charts import Chart, charts
from nlusift.report.details import cost_note, mining_table, pruning_table
from nlusift.report.document import WRITTEN_BY, Document, Table
from nlusift.report.estimates import CORPUS, RELATIVE, Estimate
from nlusift.report.groups import Group
from nlusift.report.runs import Runs
from nlusift.report.summary import summarise
from nlusift.report.sweep_page import answer, write_sweep_page
from nlusift.report.tables import gather, headline, score_tables, verdict_tables
from nlusift.report.verdicts import Verdict
from nlusift.runs.record import COUNTS_FILE


@dataclass(frozen=True)
class Report:
    runs: Runs
    groups: list[Group]
    estimates: list[Estimate]
    verdicts: list[Verdict]
    opening: list[Table]
    """The paper's table in its own layout."""
    averages: list[Table]
    overlaps: list[Table]
    examples: list[Table]
    out: Path | None = None
    """Where its files were written."""

    @property
    def summary(self) -> pl.DataFrame:
        """What `summary.csv` holds."""
        return summarise(self.estimates, self.runs)

    @property
    def failed(self) -> bool:
        """Whether any job failed or is missing."""
        return bool(self.runs.problems)

    @property
    def charts(self) -> list[Chart]:
        return list(charts(headline(self.estimates)))

    def write_summary(self, path: Path) -> None:
        write_csv(self.summary.with_columns(pl.col(pl.String).replace("", None)), path)

    def document(self, *, every_metric: bool = False) -> Document:
        shown = self.estimates if every_metric else headline(self.estimates)
        tables = [*score_tables(shown), *pruning_table(self.groups), *mining_table(self.groups), *self.averages]
        tables += [*self.overlaps, *self.examples]
        legend = [*_legend(shown), *_paired_legend(shown)]
        if any(contrast.difference.detectable for row in shown for contrast in row.contrasts.values()):
            legend.append("MDE: the smallest effect that these seeds could detect.")
        return replace(self._document(tables, list(verdict_tables(self.verdicts)), legend), opening=self.opening)

    def parts(self) -> dict[str, list[Table]]:
        """The short tables that a manual may show or quote from, by name."""
        shown = brief.papers_metrics(self.estimates)
        return {
            "paper": self.opening,
            "scores": list(brief.scores(shown)),
            "differences": list(brief.differences(shown)),
            "averages": self.averages,
            "overlaps": self.overlaps,
            "pruning": list(pruning_table(self.groups)),
            "mining": list(mining_table(self.groups)),
            "verdicts": list(brief.verdicts(self.verdicts)),
            "claims": list(brief.claims(self.verdicts)),
        }

    def brief(self, parts: Sequence[str]) -> Document:
        """Some of `parts()`, and their notes. `cost` adds the time that the runs took to those."""
        shown = brief.papers_metrics(self.estimates)
        tables: dict[str, list[Table]] = {**self.parts(), "cost": []}
        legend = [*_legend(shown), *_paired_legend(shown if {"differences", "averages"} & {*parts} else [])]
        legend += [cost_note(self.groups)] if "cost" in parts else []
        return self._document([table for part in parts for table in tables[part]], [], legend)

    def _document(self, tables: list[Table], verdicts: list[Table], legend: list[str]) -> Document:
        title = " at scale ".join(filter(None, [self.runs.table, self.runs.scale])) or "Results"
        problems = [problem.message for problem in self.runs.problems]
        if problems:
            problems.insert(0, f"Incomplete: the figures leave out {len(problems)} of the jobs.")
        return Document(title, tables, verdicts, problems, [*self._notes(), *legend])

    def __rich__(self) -> Stack:
        written = [Text(f"Wrote {self.out / 'report.html'}, .md, .tex and summary.csv")] if self.out else []
        return Stack(self.document(), *written)

    def _notes(self) -> Iterator[str]:
        yield from self.runs.notes
        pairs = [(note, group) for group in self.groups for run in group.runs.values() for note in run.record.notes]
        for note, said in gather(pairs, lambda pair: pair[0]).items():
            yield note if note in self.runs.notes else self._whose({group for _, group in said}) + note
        if keys := sorted({key for group in self.groups for key in group.variant}):
            yield f"Runs that differ in {', '.join(keys)} are not averaged together; each row names its own."
        if uncounted := sum(
            not run.counts.keys() >= run.record.metrics.keys() - {CORPUS} for run in self.runs.finished
        ):
            yield f"Paired differences leave out the runs that lack {COUNTS_FILE} ({uncounted})."
        if repeats := sum(group.repeats for group in self.groups):
            yield f"Runs that repeat another's settings and seed are counted once ({repeats} left out)."

    def _whose(self, groups: set[Group]) -> str:
        """The shortest way to name the rows that a note is about; nothing, if it is about all."""
        if len(groups) == len(self.groups):
            return ""
        namings = [
            {group: name(group) for group in self.groups}
            for name in (lambda g: g.cell.dataset, lambda g: g.cell.arm, lambda g: g.block)
        ]
        for names in namings:
            chosen = {names[group] for group in groups}
            if all(group in groups for group, name in names.items() if name in chosen):
                return "; ".join(sorted(chosen)) + ": "
        return "; ".join(f"{group.block}, {group.label}" for group in self.groups if group in groups) + ": "


def write_report(report: Report, out: Path) -> None:
    """Write `summary.csv` and `report.{md,tex,html}`."""
    document = report.document()
    report.write_summary(out / "summary.csv")
    texts = {
        "report.md": f"{document.markdown(titled=True)}\n<!-- {WRITTEN_BY} -->\n",
        "report.tex": f"{document.latex()}% {WRITTEN_BY}\n",
    }
    for name, text in texts.items():
        with atomic(out / name) as draft:
            draft.write_text(text, encoding="utf-8")
    found = answer(headline(report.estimates), report.verdicts)
    write_sweep_page(report.document(every_metric=True), found, report.charts, report.groups, out / "report.html")


def _legend(rows: Sequence[Estimate]) -> Iterator[str]:
    if any(row.test_set != CORPUS for row in rows):
        yield "Figures are percentages."
    if any(row.metric in RELATIVE for row in rows):
        yield "A relative metric is the change from the baseline (in a vs column, from that control); lower is better."
    if any(row.metric == "intent_acc_any" for row in rows):
        yield "intent_acc is exact match; intent_acc_any accepts any of an utterance's gold intents."


def _paired_legend(rows: Sequence[Estimate]) -> Iterator[str]:
    differences = [(row, contrast.difference) for row in rows for contrast in row.contrasts.values()]
    if any(found.seeds > 1 for _, found in differences):
        yield (
            "vs: the paired difference (± its 95% interval over seeds and test utterances). "
            "*: p < 0.05 after Holm's correction."
        )
    if any(found.seeds == 1 for _, found in differences):
        yield "With one seed, an interval (±, 95%) covers the test utterances only: seed variation is not covered."
    if any(found.seeds < len(row.by_seed) for row, found in differences):
        yield "[k]: the control has only k of these seeds, and the difference is over those."
