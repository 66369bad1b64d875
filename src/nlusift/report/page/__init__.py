"""One self-contained, offline HTML page for a run's folder or an `explain`'s."""

from nlusift.report.page.write import write_page

__all__ = ["write_page"]
