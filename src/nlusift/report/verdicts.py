"""What became of a claim, as a report shows it."""

from dataclasses import dataclass
from typing import Protocol

from nlusift.report.estimates import Estimate

REPRODUCED, CONTRADICTED, UNRESOLVED = "reproduced", "contradicted", "not resolvable"
SEEN, NOT_SEEN = "seen on a stand-in", "not seen on a stand-in"
"""Other data or another model can neither reproduce nor contradict a paper."""
NOT_CLAIMED = "not judged"


class Claimed(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def is_level(self) -> bool:
        """Whether it is about a score, and not about a difference from a control."""


@dataclass(frozen=True)
class Verdict:
    claim: Claimed
    outcome: str
    reason: str = ""
    row: Estimate | None = None
    """None where the sweep has no run that bears on the claim."""
    paper: float | None = None
    ours: float | None = None
    margin: float | None = None
