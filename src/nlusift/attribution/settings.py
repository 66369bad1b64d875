"""The settings of attribution. Free of torch."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from nlusift.settings import Settings


class AttributionSettings(Settings):
    name: str = "default"
    rows: Literal["errors", "all"] = "errors"
    """Misclassified utterances, as section 4 of the paper says, or all of them, as its Eq. 1 is printed."""
    pieces: Literal["mean", "sum"] = "mean"
    """How a word's subwords make its score."""
    steps: int = Field(default=16, ge=2)
    """The first steps, in stretches of four."""
    max_steps: int = 256
    tolerance: PositiveFloat = 0.01
    """While the completeness error is above this, the stretch that adds most to it is done again in halves."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.max_steps < self.steps:
            raise ValueError(f"attribution.steps={self.steps} is above attribution.max_steps={self.max_steps}.")
        return self
