"""The machine that a model runs on. Free of torch."""

from typing import Literal

from pydantic import PositiveInt

from nlusift.settings import Settings


class RuntimeSettings(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """Of training. `auto` is mixed bf16 where the hardware has it and it is faster, and fp32 elsewhere."""
    threads: PositiveInt | None = None
    batch_tokens: PositiveInt | None = None
    """Subword tokens in a batch when nothing is learnt. It is halved whenever a GPU's memory runs out."""
    progress: bool = True
