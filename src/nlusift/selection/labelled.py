"""Which labelled rows a model needs, and whether their labels can be trusted."""

import heapq
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer

from nlusift.data.labels import is_out_of_scope
from nlusift.data.words import words
from nlusift.quality.out_of_fold import out_of_fold_probabilities
from nlusift.quality.scores import TRUSTED, label_quality, log_odds
from nlusift.selection.coverage import covering
from nlusift.selection.picks import Reasons, WordGain
from nlusift.selection.shortlist import Shortlist

_MOST_TRAINING_ROWS = 5000
_OUT_OF_SCOPE_NEED = 0.25
_FINALISTS_A_PICK, _LEAST_FINALISTS = 20, 2000


class LabelledRows:
    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist, evidence = shortlist, shortlist.evidence
        train = [row for row in evidence.train if row.label(evidence.target)]
        train = train[:: len(train) // _MOST_TRAINING_ROWS + 1]
        names = [*shortlist.labels, *(row.label(evidence.target) or "" for row in train)]
        classes = {name: index for index, name in enumerate(dict.fromkeys([*shortlist.classes, *names]))}
        labels, texts = np.array([classes[name] for name in names]), [*shortlist.texts, *(row.text for row in train)]
        self.labels = labels[: len(shortlist)]

        # A class that the model lacks has probability 0 for the need, and an even share as evidence on the labels.
        lacking = (0, 0), (0, len(classes) - len(shortlist.classes))
        # Against the strongest rival alone, since an underconfident model spreads much over classes it never picks.
        self.need = expit(-log_odds(self.labels, np.pad(shortlist.probabilities, lacking)))
        # Of out-of-scope rows, a model with no class for them needs a few, however many there are.
        unserved = [at for name, at in classes.items() if at >= len(shortlist.classes) and is_out_of_scope(name)]
        self.need[np.isin(self.labels, unserved)] = _OUT_OF_SCOPE_NEED
        predicted = np.pad(shortlist.probabilities, lacking, constant_values=1 / len(classes))
        self.trust = label_quality(
            self.labels, out_of_fold_probabilities(texts, labels, evidence.embed(texts), predicted)
        )

    def reasons(self, row: int) -> Reasons:
        label, guess = self.shortlist.labels[row], self.shortlist.classes[self.shortlist.probabilities[row].argmax()]
        if guess != label:
            need = f"The model takes it for {guess}"
        else:
            need = "The model is unsure of it" if self.need[row] > 0.1 else "The model gets it right already"
        trust = "and similar rows support" if self.trust[row] >= TRUSTED else "but similar rows cast doubt on"
        judged = {"need": round(float(self.need[row]), 4), "trust": round(float(self.trust[row]), 4)}
        return Reasons(reason=f"{need}, {trust} its label {label}.", predicted=guess) | Reasons.of(judged)

    def best(self, rows: NDArray[np.int64], wanted: int) -> Iterator[tuple[int, Reasons]]:
        """Of these rows, first those that stand for most of their class's need. `wanted` is about how many."""
        worth = (self.need**2 * self.trust).clip(min=1e-12)
        order = np.argsort(-(worth * self.shortlist.traffic)[rows], kind="stable")
        finalists = rows[order[: max(_LEAST_FINALISTS, _FINALISTS_A_PICK * wanted)]]
        bags, terms = self._bags

        def of_class(members: NDArray[np.int64]) -> Iterator[tuple[int, Reasons]]:
            for index, gain, parts in covering(bags[members], worth[members], self.shortlist.traffic[members]):
                earned = [WordGain(terms[term], parts[term]) for term in sorted(parts, key=lambda term: -parts[term])]
                row = members[index]
                yield int(self.shortlist.positions[row]), self.reasons(row) | Reasons(gain, words=earned)

        classes = self.labels[finalists]
        by_class = (of_class(finalists[classes == label]) for label in np.unique(classes))
        return heapq.merge(*by_class, key=lambda pick: -(pick[1].score or 0))

    @cached_property
    def _bags(self) -> tuple[csr_array, list[str]]:
        vectorizer = TfidfVectorizer(analyzer=lambda text: words(text) or [text], sublinear_tf=True)
        return csr_array(vectorizer.fit_transform(self.shortlist.texts)), vectorizer.get_feature_names_out().tolist()
