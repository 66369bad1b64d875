from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pydantic import PositiveFloat, PositiveInt
from rich.box import SIMPLE_HEAD
from rich.table import Column, Table
from rich.text import Text

from nlusift.data.formats import Files, expand, write_csv
from nlusift.errors import UserError
from nlusift.feedback.abtest import compare_arms
from nlusift.feedback.logs import read_logs
from nlusift.feedback.settings import LogColumns, LogSettings
from nlusift.feedback.turns import JudgedTurns
from nlusift.outputs import guard
from nlusift.settings import Share, checked

_DEFAULT = LogSettings()


@dataclass(frozen=True)
class AbTestResult:
    rates: pl.DataFrame

    def __rich__(self) -> Table:
        figures = ("control", "arm", "change", "95% interval", "p")
        table = Table(
            *(Column(name, overflow="fold") for name in ("domain", "traffic")),
            *(Column(name, justify="right", no_wrap=True) for name in figures),
            title=Text(f"Defect rates against {self.rates['control'][0]}"),
            caption="Relative change; lower is better. Intervals are over dialogues, and not corrected for the "
            "number of rows: decide on the overall row.",
            box=SIMPLE_HEAD,
            pad_edge=False,
            collapse_padding=True,
        )
        for (arm,), rates in self.rates.group_by("arm", maintain_order=True):
            table.add_row(Text(f"arm {arm}", "bold"))
            for row in rates.iter_rows(named=True):
                table.add_row(
                    Text(row["domain"] or "(overall)"),
                    row["traffic"],
                    *(_shown(row[name], ".2%") for name in ("defect_rate_control", "defect_rate")),
                    _shown(row["relative_change"], "+.1%"),
                    "-" if row["low"] is None else f"{row['low']:+.1%} to {row['high']:+.1%}",
                    _shown(row["p"], ".3f"),
                )
        return table


@checked
def abtest(
    *,
    logs: Files,
    control: str | None = None,
    out: Path | None = None,
    columns: LogColumns = _DEFAULT.columns,
    max_count: PositiveInt = _DEFAULT.max_count,
    window: PositiveFloat = _DEFAULT.window,
    min_similarity: Share = _DEFAULT.min_similarity,
    time_format: str | None = None,
) -> AbTestResult:
    """Compare the arms of an A/B test by their defect rate: the share of turns that drew a complaint or a rephrase.

    logs=FILES           as for `nlusift mine`, with a column `arm`; intents and confidences are not needed
    control=NAME         the arm to compare with, unless it is called control, baseline or A
    out=FILE.csv         also save the table, with its counts
    max_count=5          tail traffic is the utterances that occur in at most this many dialogues
    columns.ROLE=, window=, min_similarity=, time_format=    as for `nlusift mine`

    Example: nlusift abtest logs='week12/*.jsonl' columns.arm=bucket control=v1
    """
    paths = expand(logs)
    if out is not None:
        guard(out, inputs=paths)
        if out.suffix not in (".csv", ".tsv"):
            raise UserError(f"out={out} is written as a table, so end its name in .csv or .tsv.")
    settings = LogSettings(
        columns=columns, max_count=max_count, window=window, min_similarity=min_similarity, time_format=time_format
    )
    rates = compare_arms(JudgedTurns(read_logs(paths, settings, ["arm"]), settings), control)
    if out is not None:
        write_csv(rates, out)
    return AbTestResult(rates)


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
