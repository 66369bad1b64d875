"""An Alexa skill's folder of interaction models, with a file for each locale."""

import re
from collections.abc import Iterator
from pathlib import Path

from nlusift.data.formats.columns import Columns
from nlusift.data.formats.exports import Documents, Example, Export, children, get
from nlusift.data.formats.intent_lists import ALEXA

_LOCALE = re.compile(r"([a-z]{2}-[A-Z]{2})\.json")


class AlexaModels(Export):
    name = "Alexa's models by locale"

    def claims(self, path: Path) -> bool:
        models = _models(path)
        return len(models) > 1 and all(map(ALEXA.claims, models.values()))

    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        for locale, file in _models(path).items():
            if isinstance(model := get(documents[file], "interactionModel.languageModel"), dict):
                model["locale"] = locale  # as Lex has it, so that English values stay out of other languages
            yield from (example._replace(language=locale) for example in ALEXA.examples(file, documents, columns))

    def entity_folders(self, path: Path) -> list[Path]:
        return [path]

    def unread(self, path: Path) -> list[str]:
        return [
            f"{', '.join(parts)} in {file.name}" for file in _models(path).values() if (parts := ALEXA.unread(file))
        ]


FORMAT = AlexaModels()


def _models(path: Path) -> dict[str, Path]:
    return {match[1]: file for file in children(path) if (match := _LOCALE.fullmatch(file.name))}
