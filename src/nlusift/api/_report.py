"""`nlusift report`."""

from pathlib import Path

from nlusift.config.resources import EXPERIMENTS
from nlusift.errors import UserError
from nlusift.papers.analysis import report_sweep
from nlusift.report.document import WRITTEN_BY
from nlusift.report.sweep import Report
from nlusift.runs.record import Record, Sweep
from nlusift.settings import checked, suggest

_SIGNS = {
    "summary.csv": b"dataset,model,arm,pool,budget,",
    **dict.fromkeys(("report.md", "report.tex", "report.html"), WRITTEN_BY.encode()),
}


@checked
def report(folder: Path, *, scale: str | None = None, out: Path | None = None) -> Report:
    """Make tables, verdicts and a page from the records of finished runs.

    folder   a sweep's folder or one run's; or a table's name, for its committed results
    scale=   with a table's name, which of its scales (default: cpu)
    out=     where to write summary.csv, report.md, report.tex and report.html
             (default: that folder; for committed results, outputs/reports/TABLE/SCALE)

    A single run's own page, index.html, is written again too. The exit code is 1 if a job failed or is missing.

    Example: nlusift report sparseemb-table2 out=outputs/table2
    """
    if scale or (not folder.exists() and (EXPERIMENTS / folder / "results").is_dir()):
        folder = _published(folder, scale or "cpu")
    committed = folder.resolve().is_relative_to(EXPERIMENTS)
    if out is None and committed:
        out = Path(
            "outputs", "reports", *(p for p in folder.resolve().relative_to(EXPERIMENTS).parts if p != "results")
        )
    _spare_users_files(out or folder)
    result = report_sweep(folder, out)
    if (folder / Record.FILE).exists() and not (result.failed or committed):
        from nlusift.report.page import write_page

        write_page(folder)
    return result


def _published(table: Path, scale: str) -> Path:
    scales = {path.name: path for path in (EXPERIMENTS / table).glob("results/*")}
    if not scales:
        raise UserError(f"scale= is for a table with committed results, and {table} is not one.")
    if scale not in scales:
        raise UserError(f"{table} has no committed results at scale {scale}; {suggest(scale, scales)}")
    return scales[scale]


def _spare_users_files(out: Path) -> None:
    """In a sweep's folder these names are ours. Anywhere else, a `report.tex` may be somebody's paper."""
    for name, sign in _SIGNS.items():
        if (out / name).is_file() and not (out / Sweep.FILE).exists() and sign not in (out / name).read_bytes():
            raise UserError(f"{out / name} is not an nlusift report. Give out= another folder; nothing was written.")
