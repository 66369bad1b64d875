"""What the commands that take `checkpoint=` check."""

from collections.abc import Sequence
from pathlib import Path

from nlusift.data.formats.columns import listed
from nlusift.data.predictor import Predictor
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError


def model_files(checkpoint: Path | None) -> list[Path]:
    """The files of a run or a model that an output could replace."""
    return [*checkpoint.glob("*.json"), *checkpoint.glob("model/*.json")] if checkpoint else []


def count_explainable(model: Predictor, rows: Sequence[Utterance]) -> int:
    """How many rows have a class that the model knows. None at all must not pass for a model without errors."""
    labels, classes = [row.label(model.target) for row in rows], set(model.classes)
    if count := sum(label in classes for label in labels):
        return count
    if not (given := sorted(set(filter(None, labels)))):
        raise UserError(
            f"The model predicts the {model.target}, and the labelled rows have none. "
            f"Add it, or name its column with columns.{model.target}=NAME."
        )
    raise UserError(
        f"The rows' {model.target}s ({listed(given)}) are none of the model's ({listed(model.classes)}). "
        "Name them alike; a Hugging Face classifier has its names under id2label in config.json."
    )
