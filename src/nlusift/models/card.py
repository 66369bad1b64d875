"""The JSON file that says what a saved model is."""

from typing import Any

from nlusift.models.labels import Labels
from nlusift.stored import Stored


class Card(Stored):
    FILE = "nlusift.json"

    kind: str
    """The name of the model's settings class."""
    settings: dict[str, Any]
    labels: Labels
