"""`nlusift report`."""

from pathlib import Path

from nlusift.data.record import Record
from nlusift.report.sweep import Report, report_sweep
from nlusift.settings import checked


@checked
def report(folder: Path, *, out: Path | None = None) -> Report:
    """Make tables, verdicts and a page from the records of finished runs.

    folder   a sweep's folder, one run's, or experiments/TABLE/results/SCALE
    out=     where to write summary.csv, report.md, report.tex and report.html (default: that folder)

    A single run's own page, index.html, is written again too. The exit code is 1 if a job failed or is missing.

    Example: nlusift report experiments/sparseemb-table2/results/cpu out=outputs/table2
    """
    result = report_sweep(folder, out)
    if (folder / Record.FILE).exists() and not result.failed:
        from nlusift.report.page import write_page

        write_page(folder)
    return result
