"""Which unlabelled rows are worth a person's label."""

import itertools

import numpy as np

from nlusift.selection.groups import unhandled_groups
from nlusift.selection.herding import herd
from nlusift.selection.picks import Reasons
from nlusift.selection.scope import Scope
from nlusift.selection.settings import Survey
from nlusift.selection.shortlist import Shortlist
from nlusift.selection.similarity import Similarities
from nlusift.selection.uncertainty import describe, margins

_LEAST_UNCERTAINTY = 0.1
"""A sure model can be wrong, and on a frequent text that is costly."""
_PICKS_A_GROUP, _LARGE_GROUP = 10, 0.005
"""One pick in so many may go to a group of unhandled requests with this share of the pool and no pick yet."""
_SPEAKS_FOR = 0.6
"""The least similarity at which a pick speaks for a row."""


def worth_labelling(shortlist: Shortlist, n: int, also_labelled: list[str], total: int) -> Survey:
    """Uncertainty herding, with each row weighted by its traffic and its chance of being in scope."""
    similarities = Similarities.of(shortlist)
    scope = Scope.of(similarities)
    uncertainty = np.maximum(1 - margins(shortlist.probabilities), _LEAST_UNCERTAINTY)
    to_labelled = np.maximum(scope.to_labelled, similarities.nearest_text(also_labelled)[0])
    weights = shortlist.traffic * uncertainty * scope.chances
    # Only its own label makes sure of a frequent text, however near a labelled row is.
    repeats = (shortlist.traffic - shortlist.traffic.min()) * uncertainty * scope.chances / 2
    gains = dict(itertools.islice(herd(similarities, to_labelled, weights, scope.chances, repeats), n))

    groups = unhandled_groups(similarities, scope, total)
    group_of = {int(row): group for group, members in groups for row in members}
    missed = [rows for group, rows in groups if group.share >= _LARGE_GROUP and gains.keys().isdisjoint(rows)]
    spare = [row for row in reversed(gains) if row not in group_of]
    for row, members in zip(spare[: n // _PICKS_A_GROUP], missed, strict=False):
        del gains[row]
        gains[int(members[0])] = 0.0

    to_pick, nearest_pick = similarities.nearest(similarities.vectors[list(gains)])
    nearest_pick[list(gains)] = np.arange(len(gains))
    spoken_for = to_pick > np.maximum(to_labelled, _SPEAKS_FOR)
    spoken_for[list(gains)] = True
    traffic = np.bincount(nearest_pick[spoken_for], shortlist.traffic[spoken_for], len(gains)).round().astype(int)

    ranking, train = [], shortlist.evidence.train
    for (row, gain), rows in zip(gains.items(), traffic.tolist(), strict=True):
        sentences = [describe(shortlist.probabilities[row], shortlist.classes)]
        if rows > 1:
            sentences.append(f"It speaks for {rows:,} logged rows that are more like it than like any labelled row.")
        if group := group_of.get(row):
            sentences.append(f"No intent seems to handle such requests ({', '.join(group.keywords[:3])}).")
        elif scope.chances[row] < 0.5:
            sentences.append("It is unlike the training rows, so it may be out of scope.")
        nearest = train[scope.nearest[row]].text if train else None
        number = group.number if group else None
        reasons = Reasons(gain, " ".join(sentences), traffic=rows, nearest=nearest, group=number)
        ranking.append((int(shortlist.positions[row]), reasons))
    notes = []
    if (stray := np.average(scope.chances < 0.5, weights=shortlist.traffic)) >= 0.05:
        notes.append(
            f"About {stray:.0%} of the unlabelled rows look like small talk or out of scope, and got few picks."
        )
    return Survey(ranking, [group for group, _ in groups], notes)
