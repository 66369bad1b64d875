"""How unsure a model is of a row."""

import numpy as np
from numpy.typing import NDArray


def margins(probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far each row's likeliest class is ahead of the next."""
    ranked = np.sort(probabilities, axis=1)
    return np.asarray(ranked[:, -1] - ranked[:, :-1].max(axis=1, initial=0))


def describe(probabilities: NDArray[np.float32], classes: list[str]) -> str:
    """One row's likeliest classes, as a sentence."""
    order = np.argsort(-probabilities, kind="stable")[:2]
    first, *second = (f"{classes[index]} ({probabilities[index]:.0%})" for index in order)
    if second and probabilities[order[1]] > probabilities[order[0]] / 4:
        return f"The model hesitates between {first} and {second[0]}."
    return f"The model takes it for {first}."
