"""What the commands that take `checkpoint=` check."""

from pathlib import Path


def model_files(checkpoint: Path | None) -> list[Path]:
    """The files of a run or a model that an output could replace."""
    return [*checkpoint.glob("*.json"), *checkpoint.glob("model/*.json")] if checkpoint else []
