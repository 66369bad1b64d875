"""Every labelled row whose label can be trusted, with no budget."""

from typing import ClassVar

import numpy as np

from nlusift.quality.scores import TRUSTED
from nlusift.selection.candidates import Candidates
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Survey
from nlusift.selection.shortlist import Shortlist, ShortlistSettings
from nlusift.selection.strategies.guarded import refuse_foreign_labels


class Clean(ShortlistSettings):
    """A pool of more than `shortlist` rows is judged in random parts of that size."""

    name: str = "clean"

    needs_n: ClassVar[bool] = False
    needs_labels: ClassVar[bool] = True

    def pick(self, candidates: Candidates, n: int, seed: int) -> Survey:
        from nlusift.selection.labelled import LabelledRows

        eligible = np.flatnonzero(candidates.eligible)
        shuffled = eligible[np.argsort(candidates.lots(seed)[eligible])]
        kept: dict[int, Reasons] = {}
        for part in np.array_split(shuffled, (len(eligible) - 1) // self.shortlist + 1) if len(eligible) else ():
            shortlist = Shortlist.at(candidates, np.sort(part), np.ones(len(part)))
            refuse_foreign_labels(shortlist)
            rows = LabelledRows(shortlist.only([row for row, label in enumerate(shortlist.labels) if label]))
            trusted = np.flatnonzero(rows.trust >= TRUSTED).tolist()
            kept |= {int(rows.shortlist.positions[row]): rows.reasons(row) for row in trusted}
        note = f"Left out for a doubtful label: {len(eligible) - len(kept):,} of {len(eligible):,} rows."
        return Survey(sorted(kept.items()), notes=[note])
