"""A sweep's page: one HTML file that needs nothing else."""

from nlusift.report.sweep_page.opening import answer
from nlusift.report.sweep_page.write import write_sweep_page

__all__ = ["answer", "write_sweep_page"]
