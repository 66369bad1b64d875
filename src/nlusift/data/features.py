"""Texts as weighted bags of terms, for judging which are alike without a network."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array


def tf_idf(texts: Sequence[Iterable[str]], least_texts: int = 1) -> tuple[csr_array, list[str]]:
    """[texts, terms] with rows of length one, and the terms: those that stand in at least so many texts."""
    bags = [Counter(text) for text in texts]
    spread = Counter(term for bag in bags for term in bag)
    terms = [term for term, count in spread.items() if count >= least_texts]
    columns = {term: column for column, term in enumerate(terms)}
    cells = [(row, columns[term], n) for row, bag in enumerate(bags) for term, n in bag.items() if term in columns]
    rows, places, counts = np.array(cells, dtype=np.int32).reshape(-1, 3).T
    rarity = 1 + np.log((1 + len(bags)) / (1 + np.array([spread[term] for term in terms])))
    weights = (1 + np.log(counts)) * rarity[places]
    return unit_rows(csr_array((weights, (rows, places)), shape=(len(bags), len(terms)))), terms


def unit_rows(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.sqrt((matrix * matrix).sum(axis=1)).clip(min=1e-30)) @ matrix)
