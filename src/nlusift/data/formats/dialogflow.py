"""Dialogflow ES and CX agents, as the folders that they export."""

import functools
import hashlib
import re
import uuid
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from nlusift.data.formats.columns import Columns
from nlusift.data.formats.exports import (
    AmendableExport,
    Documents,
    Example,
    children,
    fits_no_intent,
    get,
    items,
    list_in,
)
from nlusift.data.formats.phrases import AT_SIGN, ValuesOf, chunks_of, from_chunks, from_template
from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Slot, Utterance

_USER_SAYS = re.compile(r"(?P<stem>.*)_usersays_(?P<language>[\w-]+)\.json")
_ANY = "@sys.any"


class _Intent(NamedTuple):
    name: str
    file: Path
    """Its definition."""
    phrases: dict[str, Path]
    """Its training phrases, by language."""


def phrase_utterance(phrase: Any, intent: Any, definition: Any, values_of: ValuesOf = lambda entity: ()) -> Utterance:
    """A training phrase of any version of Dialogflow. Those of a fallback intent are negative examples."""
    chunks = get(phrase, "data") or get(phrase, "parts") or []
    row = from_chunks(chunks, _slot_and_entity, intent=intent)
    if get(phrase, "isTemplate") or get(phrase, "type") == "TEMPLATE":
        row = from_template(row.text, AT_SIGN, values_of, intent=intent)
    is_negative = _is_fallback(definition) and not is_out_of_scope(str(intent))
    return replace(row, intent=None, no_intent=True) if is_negative else row


class _Agent(AmendableExport):
    language_key: str
    other_folders: tuple[str, ...]

    @abstractmethod
    def intents(self, path: Path, documents: Documents) -> Iterator[_Intent]: ...

    def default_language(self, path: Path, documents: Documents) -> str | None:
        root = path if (path / "intents").is_dir() else path.parent
        return str(get(documents[root / "agent.json"], self.language_key) or "") or None

    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        for name, file, phrases in self.intents(path, documents):
            for language, source in phrases.items():
                values = functools.partial(
                    _entity_values, folder=path / "entities", language=language, documents=documents
                )
                parse = functools.partial(phrase_utterance, intent=name, definition=documents[file], values_of=values)
                content = documents[source]
                listed = items(content) or items(content, "trainingPhrases") or items(content, "userSays")
                yield from (Example(listed, position, parse, language) for position in range(len(listed)))

    def entity_folders(self, path: Path) -> list[Path]:
        return [path / self.other_folders[0]]

    def unread(self, path: Path) -> list[str]:
        sizes = {
            name: sum("_entries_" not in each.name for each in children(path / name)) for name in self.other_folders
        }
        return [*(f"{name}/ ({size:,})" for name, size in sizes.items() if size), "the intents' settings"]

    def _intent(self, row: Utterance, path: Path, documents: Documents) -> _Intent | None:
        intents = list(self.intents(path, documents))
        fallbacks = [each for each in intents if _is_fallback(documents[each.file])]
        if fallbacks and fits_no_intent(row, (each.name for each in intents)):
            # One with contexts is a follow-up, which holds only after a certain intent.
            return min(fallbacks, key=lambda each: len(items(documents[each.file], "contexts")))
        if row.intent is None:
            raise ValueError("the agent has no fallback intent, for rows that no intent fits.")
        return next((each for each in intents if each.name == row.intent), None)


class DialogflowEs(_Agent):
    name = "Dialogflow ES"
    language_key, other_folders = "language", ("entities",)

    def claims(self, path: Path) -> bool:
        if path.is_dir() and (path / "agent.json").is_file() and (path / "intents").is_dir():
            return any(file.name.endswith(".json") for file in self._files(path))
        is_part = not path.is_dir() or path.name == "intents" or (path / "intents").is_dir()
        return is_part and any(_USER_SAYS.fullmatch(file.name) for file in self._files(path))

    def intents(self, path: Path, documents: Documents) -> Iterator[_Intent]:
        files = self._files(path)
        phrases: dict[Path, dict[str, Path]] = {}
        for file in files if path.is_file() else dict.fromkeys([*files, *_made(documents, _intents_folder(path))]):
            if match := _USER_SAYS.fullmatch(file.name):
                phrases.setdefault(file.parent / f"{match['stem']}.json", {})[match["language"]] = file
            elif file.name.endswith(".json"):
                # The first agents kept their phrases in the intent's own file.
                phrases.setdefault(file, {}).update({"": file} if items(documents[file], "userSays") else {})
        for file, by_language in phrases.items():
            yield _Intent(str(get(documents[file], "name") or file.name.removesuffix(".json")), file, by_language)

    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        if (intent := self._intent(row, path, documents)) is None:
            file = _free(
                _intents_folder(path), re.sub(r'[\\/:*?"<>|\0-\x1f]|^\.', "_", str(row.intent)), ".json", documents
            )
            response = {"resetContexts": False, "affectedContexts": [], "parameters": [], "messages": []}
            settings = {"auto": True, "contexts": [], "responses": [response], "priority": 500000, "events": []}
            documents[file] = {"id": _id(row.intent), "name": row.intent} | settings | {"fallbackIntent": False}
            intent = _Intent(str(row.intent), file, {})
        stem, language = intent.file.name.removesuffix(".json"), language or "en"
        target = intent.phrases.get(language) or intent.file.parent / f"{stem}_usersays_{language}.json"
        if documents[target] == {}:
            documents[target] = []
        chunks = [
            {"text": text}
            | ({"meta": self._entity(slot, intent, path, documents), "alias": slot.type} if slot else {})
            | {"userDefined": slot is not None}
            for text, slot in chunks_of(row)
        ]
        phrase = {"id": _id(row.intent, row.text), "data": chunks, "isTemplate": False, "count": 0}
        (items(documents[intent.file], "userSays") or documents[target]).append(phrase)

    def _files(self, path: Path) -> list[Path]:
        return children(_intents_folder(path)) if path.is_dir() else [path]

    def _entity(self, slot: Slot, intent: _Intent, path: Path, documents: Documents) -> str:
        """A slot's entity type. The intent gains the parameter, if it lacks it."""
        entity = _known_entity(slot, documents, "name", "dataType", (path / "entities" / f"{slot.type}.json").is_file())
        responses = items(documents[intent.file], "responses")
        own = [
            each for response in responses for each in items(response, "parameters") if get(each, "name") == slot.type
        ]
        if responses and not own:
            parameter = {"id": _id(intent.name, slot.type), "name": slot.type, "required": False, "dataType": entity}
            list_in(responses[0], "parameters").append(parameter | {"value": f"${slot.type}", "isList": False})
        return str(get(own[0], "dataType") or entity) if own else entity


class DialogflowCx(_Agent):
    name = "Dialogflow CX"
    language_key, other_folders = "defaultLanguageCode", ("entityTypes", "flows", "testCases", "webhooks", "playbooks")

    def claims(self, path: Path) -> bool:
        is_part = path.name == "intents" or (path / "intents").is_dir()
        return is_part and any((each / "trainingPhrases").is_dir() for each in children(_intents_folder(path)))

    def intents(self, path: Path, documents: Documents) -> Iterator[_Intent]:
        root = _intents_folder(path)
        made = [file.parent for file, content in documents.items() if content and file.parent.parent == root]
        for folder in dict.fromkeys([*(each for each in children(root) if each.is_dir()), *made]):
            own = [each for each in children(folder) if each.name.endswith(".json")]
            file = own[0] if len(own) == 1 else folder / f"{folder.name}.json"
            sources = [each for each in children(folder / "trainingPhrases") if each.name.endswith(".json")]
            name = str(get(documents[file], "displayName") or unquote(folder.name))
            yield _Intent(name, file, {each.name.removesuffix(".json"): each for each in sources})

    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        if (intent := self._intent(row, path, documents)) is None:
            folder = _free(_intents_folder(path), quote(str(row.intent), safe=" ").lstrip(".") or "_", "", documents)
            intent = _Intent(str(row.intent), folder / f"{folder.name}.json", {})
            documents[intent.file] = {"name": _id(row.intent), "displayName": row.intent, "priority": 500000}
        definition, language = documents[intent.file], language or "en"
        parts = [{"text": text} | ({"parameterId": slot.type} if slot else {}) for text, slot in chunks_of(row)]
        for slot in row.slots:
            if not any(get(each, "id") == slot.type for each in items(definition, "parameters")):
                entity = _known_entity(slot, documents, "id", "entityType", (path / "entityTypes" / slot.type).is_dir())
                list_in(definition, "parameters").append({"id": slot.type, "entityType": entity})
        phrases = list_in(documents[intent.file.parent / "trainingPhrases" / f"{language}.json"], "trainingPhrases")
        phrases.append({"id": _id(row.intent, row.text), "parts": parts, "repeatCount": 1, "languageCode": language})


FORMATS = (DialogflowEs(), DialogflowCx())


def _is_fallback(definition: Any) -> bool:
    return bool(get(definition, "fallbackIntent") or get(definition, "isFallback"))


def _entity_values(entity: str, folder: Path, language: str, documents: Documents) -> list[str]:
    entries = items(documents[folder / f"{entity}_entries_{language}.json"]) or items(
        documents[folder / f"{entity}.json"], "entries"
    )
    return [value for entry in entries if isinstance(value := get(entry, "value"), str) and "@" not in value]


def _slot_and_entity(chunk: dict[str, Any]) -> tuple[Any, Any]:
    entity = chunk.get("meta") or chunk.get("entityType")
    if entity == "@sys.ignore":
        return None, None
    kind = chunk.get("alias") or chunk.get("parameterId") or (entity and str(entity).lstrip("@"))
    return kind, None if entity == f"@{kind}" else entity


def _known_entity(slot: Slot, documents: Documents, name_key: str, type_key: str, is_defined: bool) -> str:
    """The entity type of the first parameter of a slot's name, or the entity of that name, or else any text."""
    for content in documents.values():
        for holder in (content, *items(content, "responses")):
            for parameter in items(holder, "parameters"):
                if get(parameter, name_key) == slot.type and get(parameter, type_key):
                    return str(parameter[type_key])
    given = str(slot.extra.get("entity_type", ""))
    return f"@{slot.type}" if is_defined else given if given.startswith("@sys.") else _ANY


def _intents_folder(path: Path) -> Path:
    return path.parent if path.is_file() else path / "intents" if (path / "intents").is_dir() else path


def _made(documents: Documents, folder: Path) -> list[Path]:
    return [file for file, content in documents.items() if content and file.parent == folder]


def _free(folder: Path, stem: str, ending: str, documents: Documents) -> Path:
    """A name that no other intent has, also where the file system ignores letter case."""
    made = (each for file in documents for each in (file, file.parent) if each.parent == folder)
    taken = {each.name.lower() for each in (*children(folder), *made)}
    while (stem + ending).lower() in taken:
        stem += "_"
    return folder / (stem + ending)


def _id(*names: str | None) -> str:
    """The same for the same names, so that an export is amended alike each time."""
    return str(uuid.UUID(bytes=hashlib.sha256(repr(names).encode()).digest()[:16], version=4))
