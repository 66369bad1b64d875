"""The JSON files that every later release must open."""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict

from nlusift.atomic import atomic
from nlusift.errors import UserError

FORMAT_VERSION = 1


class Stored(BaseModel):
    """A versioned JSON file of a fixed name."""

    model_config = ConfigDict(defer_build=True)
    FILE: ClassVar[str]

    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / cls.FILE
        try:
            content = json.loads(path.read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                raise UserError(f"{path} was written by a newer nlusift. Upgrade to read it.")
            return cls.model_validate(content)
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{path} is damaged or was not written by nlusift. Make it again.") from None

    def write(self, folder: Path) -> None:
        with atomic(folder / self.FILE) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
