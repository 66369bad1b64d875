"""Of labelled rows, those that the model needs and that can be trusted; of others, those worth a person's label."""

import itertools

import numpy as np

from nlusift.data.utterance import Utterance
from nlusift.models.protocol import count_explainable
from nlusift.quality.scores import TRUSTED
from nlusift.selection.candidates import Candidates, apportion
from nlusift.selection.picks import Reasons
from nlusift.selection.settings import Survey
from nlusift.selection.shortlist import Shortlist, ShortlistSettings


class Guarded(ShortlistSettings):
    name: str = "guarded"

    def pick(self, candidates: Candidates, n: int, seed: int) -> Survey:
        from nlusift.selection.unlabelled import worth_labelling

        shortlist = self.shortlisted(candidates, n, seed)
        has_label = np.array([bool(label) for label in shortlist.labels], dtype=bool)
        labelled, unlabelled = shortlist.only(np.flatnonzero(has_label)), shortlist.only(np.flatnonzero(~has_label))
        if len(labelled) > len(unlabelled):
            refuse_foreign_labels(labelled)
        trusted, doubted = self._labelled(candidates, labelled, n, len(unlabelled)) if len(labelled) else ([], [])
        found = Survey([])
        if wanted := min(n - len(trusted) - len(doubted), len(unlabelled)):
            texts = dict(zip(labelled.positions.tolist(), labelled.texts, strict=True))
            found = worth_labelling(unlabelled, wanted, [texts[row] for row, _ in trusted], candidates.spill.rows)
        return Survey([*trusted, *found.ranking, *doubted], found.groups, found.notes)

    def _labelled(
        self, candidates: Candidates, shortlist: Shortlist, n: int, unlabelled: int
    ) -> list[list[tuple[int, Reasons]]]:
        """The labelled rows' share of the picks: those that are trusted, and those that only fill the budget."""
        from nlusift.selection.labelled import LabelledRows

        rows = LabelledRows(shortlist)
        groups = np.unique(candidates.groups[shortlist.positions], return_inverse=True)[1]
        sizes, tiers = [*np.bincount(groups).tolist(), unlabelled], []
        # A doubted row waits for all the others, or it would be next as soon as the real needs were met.
        for tier, others in ((rows.trust >= TRUSTED, unlabelled), (rows.trust < TRUSTED, 0)):
            quotas = apportion(n, sizes, [*np.bincount(groups[tier], minlength=len(sizes) - 1).tolist(), others])
            picks: list[tuple[int, Reasons]] = []
            for group, quota in enumerate(quotas[:-1]):
                picks += itertools.islice(rows.best(np.flatnonzero(tier & (groups == group)), quota), quota)
            tiers.append(sorted(picks, key=lambda pick: -(pick[1].score or 0)))
            n -= sum(quotas)
        return tiers


def refuse_foreign_labels(shortlist: Shortlist) -> None:
    """Labels of which the model knows none are likelier to be named otherwise than to be all new."""
    assert shortlist.evidence.model is not None
    count_explainable(shortlist.evidence.model, [Utterance("", label, label) for label in set(shortlist.labels)])
