"""The progress bar of anything slow."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(total: int, what: str, unit: str, *, shown: bool = True, initial: int = 0) -> "tqdm[Any]":
    """A bar with the time left, which appears only once the work proves slow, and seldom in a log file."""
    interval = 0.5 if sys.stderr.isatty() else 20.0
    return tqdm(
        total=total,
        initial=initial,
        desc=what,
        unit=unit,
        disable=not shown,
        leave=False,
        delay=interval,
        mininterval=interval,
        maxinterval=2 * interval,
        dynamic_ncols=True,
    )
