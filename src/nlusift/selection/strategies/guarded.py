"""Rows that the model needs, whose labels can be trusted, and that stand for many others like them."""

import heapq
import itertools
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from nlusift.data.words import words
from nlusift.models.protocol import count_explainable
from nlusift.selection.candidates import Candidates
from nlusift.selection.settings import Ranking, SelectionSettings

DOUBTED = 0.5
"""Below this trust, another class fits a row better than its label does."""

_SHORTLIST_A_PICK = 10
_FINALISTS_A_PICK, _LEAST_FINALISTS = 20, 2000


class Guarded(SelectionSettings):
    name: str = "guarded"
    shortlist: PositiveInt = 20_000
    """Of a larger pool, only a random sample of so many rows is judged, or of ten for each pick if that is more."""

    needs_model: ClassVar[bool] = True
    labels_pool: ClassVar[bool] = False

    def pick(self, candidates: Candidates, n: int, seed: int) -> Ranking:
        from nlusift.data.features import tf_idf
        from nlusift.selection.coverage import covering
        from nlusift.selection.trust import trust

        model = candidates.evidence.model
        assert model is not None
        rows = np.sort(candidates.drawn(max(self.shortlist, _SHORTLIST_A_PICK * n), seed))
        if not len(rows):
            return []
        utterances, given = candidates.fetch(rows.tolist())
        if any(given):
            count_explainable(model, utterances)
        known = model.class_probabilities([row.text for row in utterances])
        guesses = [model.classes[index] for index in known.argmax(axis=1)]
        classes = {name: index for index, name in enumerate(dict.fromkeys([*model.classes, *filter(None, given)]))}
        labels = np.array([classes[label or guess] for label, guess in zip(given, guesses, strict=True)])
        texts = [words(row.text) or [row.text] for row in utterances]

        # The model has all the need of a class that it lacks, and no opinion on which rows are of it.
        lacking = (0, 0), (0, len(classes) - len(model.classes))
        need = 1 - np.pad(known, lacking)[np.arange(len(rows)), labels].astype(np.float64)
        is_given = np.array([bool(label) for label in given])
        trusted = trust(texts, labels, is_given, np.pad(known, lacking, constant_values=1 / len(classes)))
        worth = (need * trusted).clip(min=1e-12)
        bags, terms = tf_idf(texts)

        def of_class(members: np.ndarray) -> Iterator[tuple[int, dict[str, Any]]]:
            for index, gain, parts in covering(bags[members], worth[members]):
                at = members[index]
                earned = [
                    {"word": terms[term], "score": parts[term]} for term in sorted(parts, key=lambda t: -parts[t])
                ]
                judged = {"need": round(float(need[at]), 4), "trust": round(float(trusted[at]), 4)}
                yield int(rows[at]), {"score": gain, "words": earned, **judged, "predicted": guesses[at]}

        def best(members: np.ndarray, quota: int) -> Iterator[tuple[int, dict[str, Any]]]:
            order = np.argsort(-worth[members], kind="stable")
            finalists = members[order[: max(_LEAST_FINALISTS, _FINALISTS_A_PICK * quota)]]
            by_class = (of_class(finalists[labels[finalists] == label]) for label in np.unique(labels[finalists]))
            return heapq.merge(*by_class, key=lambda pick: -pick[1]["score"])

        usable = np.zeros_like(candidates.eligible)
        usable[rows] = True
        picks: list[tuple[int, dict[str, Any]]] = []
        for group, quota in enumerate(candidates.quotas(n, usable)):
            # A doubted row waits for all the others, or it would be next as soon as the real needs were met.
            tiers = ((candidates.groups[rows] == group) & tier for tier in (trusted >= DOUBTED, trusted < DOUBTED))
            picks += itertools.islice((pick for tier in tiers for pick in best(np.flatnonzero(tier), quota)), quota)
        return sorted(picks, key=lambda pick: (pick[1]["trust"] < DOUBTED, -pick[1]["score"]))
