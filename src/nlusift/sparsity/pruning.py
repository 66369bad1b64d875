"""The settings of SparseEmb's pruning, which its controls and sanitisation share. Free of torch."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from nlusift.settings import Settings


class Phase2(Settings):
    """How the embeddings are fine-tuned under the group lasso."""

    solver: Literal["dual_averaging", "smoothed"]
    """Group dual averaging gives exact zeros; `smoothed` is the paper's Adam on `sqrt(ε + ‖E_i‖²)`."""
    moves: Literal["embedding", "all"]
    suffixed: Annotated[float, Field(gt=0, le=1)]
    """The share of batches that get pseudo-words."""
    epochs: PositiveInt
    steps: PositiveInt
    """A training set too small for this many steps gets more epochs."""
    batch_size: PositiveInt
    lr: PositiveFloat
    """Adam's rate, for whatever Adam moves."""
    row_step: PositiveFloat
    """How far dual averaging moves a row on first meeting it."""


class Search(Settings):
    """How the least λ is found."""

    start: PositiveFloat
    grid: PositiveFloat
    tolerance: NonNegativeFloat
    """Stop once the least λ known to work is within this share of the greatest known not to."""
    max_fits: PositiveInt


class Pruning(Settings):
    lam: NonNegativeFloat | None = None
    """A fixed λ in place of the search."""
    tau: NonNegativeFloat | None = None
    """A fixed τ in place of the least that works."""
    prune_share: Annotated[float, Field(gt=0, le=1)]
    """The share of the pseudo-words that λ and τ must prune."""
    refit: NonNegativeFloat
    """Train the phase-1 model on the useful vocabulary for this share of its schedule. 0 keeps phase 2's weights."""
    phase2: Phase2
    search: Search
