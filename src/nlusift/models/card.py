"""The JSON file that says what a saved model is."""

import hashlib
from pathlib import Path
from typing import Any

import xxhash

from nlusift.errors import UserError
from nlusift.models.labels import Labels
from nlusift.stored import Stored


class Card(Stored):
    FILE = "nlusift.json"

    kind: str
    """The name of the model's settings class."""
    settings: dict[str, Any]
    labels: Labels
    checksums: dict[str, str] = {}
    """Of the weights' files, which would still load with a stretch of them overwritten."""

    def verify(self, folder: Path) -> None:
        found = checksums(folder) if self.checksums else {}
        if changed := [name for name, checksum in self.checksums.items() if found.get(name) != checksum]:
            raise UserError(
                f"{folder} is damaged: {changed[0]} is not as it was saved. Copy or train it again. "
                f'If you changed the weights yourself, remove "checksums" from {self.FILE}.'
            )


def checksums(folder: Path) -> dict[str, str]:
    found = {}
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("*.onnx")]):
        with path.open("rb") as stream:
            found[path.name] = hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()
    return found
