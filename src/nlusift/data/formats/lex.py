"""Amazon Lex V2 bots, as the folders that they export."""

import base64
import functools
import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from nlusift.data.formats.columns import Columns
from nlusift.data.formats.exports import AmendableExport, Documents, Example, children, get, items, list_in
from nlusift.data.formats.phrases import BRACES, ValuesOf, built_in_values, from_template, template_of
from nlusift.data.utterance import Utterance


class LexV2(AmendableExport):
    name = "Lex V2"

    def claims(self, path: Path) -> bool:
        return path.is_dir() and bool(_locales(path))

    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        for locale in _locales(path):
            for folder in children(locale / "Intents"):
                intent = documents[folder / "Intent.json"]
                values = functools.partial(_values, folder=folder, documents=documents)
                parse = functools.partial(sample_utterance, intent=get(intent, "name") or folder.name, values_of=values)
                samples = items(intent, "sampleUtterances")
                yield from (Example(samples, position, parse, locale.name) for position in range(len(samples)))

    def entity_folders(self, path: Path) -> list[Path]:
        return [locale / "SlotTypes" for locale in _locales(path)]

    def unread(self, path: Path) -> list[str]:
        types = sum(len(children(locale / "SlotTypes")) for locale in _locales(path))
        return [*([f"SlotTypes/ ({types:,})"] if types else []), "the intents' prompts and settings"]

    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        locale, folder = _folders_for(row, path, documents, language)
        folder = folder or locale / "Intents" / checked_name(row)
        intent = documents[folder / "Intent.json"]
        if get(intent, "parentIntentSignature") == "AMAZON.FallbackIntent":
            raise ValueError("Lex's fallback intent takes no utterances.")
        if not intent:
            identifier = base64.b32encode(hashlib.sha256(checked_name(row).encode()).digest()).decode()[:10]
            intent |= {"name": row.intent, "identifier": identifier, "sampleUtterances": [], "slotPriorities": []}
        list_in(intent, "sampleUtterances").append({"utterance": checked_text(row, _slot_names(folder))})

    def stored(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> Utterance:
        if (folder := _folders_for(row, path, documents, language)[1]) is None:
            return row
        return filled_again(row, _slot_names(folder), functools.partial(_values, folder=folder, documents=documents))


FORMAT = LexV2()


def sample_utterance(sample: Any, intent: Any, values_of: ValuesOf) -> Utterance:
    return from_template(get(sample, "utterance") or sample, BRACES, values_of, intent=intent)


def filled_again(row: Utterance, slots: Collection[Any], values_of: ValuesOf) -> Utterance:
    """A row as its template reads back, if it has any of an intent's slots."""
    if (template := template_of(row, slots)) == row.text or re.search(r"[{}]", row.text):
        return row
    return sample_utterance(template, row.intent, values_of)


def checked_text(row: Utterance, slots: Collection[Any]) -> str:
    if re.search(r"[{}]", row.text):
        raise ValueError("Lex would take the braces in its text for a slot.")
    return template_of(row, slots)


def checked_name(row: Utterance) -> str:
    if not row.intent or not re.fullmatch(r"[0-9A-Za-z][\w-]*", row.intent, re.ASCII):
        raise ValueError("a new intent's name in Lex may have only ASCII letters, digits, _ and -.")
    return row.intent


def _locales(path: Path) -> list[Path]:
    has_manifest = any((path / name).is_file() for name in ("Manifest.json", "manifest.json"))
    bots = [path, *children(path)] if has_manifest else [path]
    return [locale for bot in bots for locale in children(bot / "BotLocales") if locale.is_dir()]


def _folders_for(row: Utterance, path: Path, documents: Documents, language: str | None) -> tuple[Path, Path | None]:
    """The folders of a row's locale and of its intent, if the bot has it."""
    locale = min(_locales(path), key=lambda each: each.name != language)
    names = {get(documents[each / "Intent.json"], "name") or each.name: each for each in children(locale / "Intents")}
    return locale, names.get(row.intent)


def _slot_names(folder: Path) -> list[str]:
    return [each.name for each in children(folder / "Slots")]


def _values(slot: str, folder: Path, documents: Documents) -> Sequence[str]:
    locale = folder.parent.parent
    slots = (documents[each / "Slot.json"] for each in children(folder / "Slots") if each.name == slot)
    kind = next((get(each, "slotTypeName") for each in slots), None)
    types = (documents[each / "SlotType.json"] for each in children(locale / "SlotTypes") if each.name == kind)
    values = [get(value, "sampleValue.value") for each in types for value in items(each, "slotTypeValues")]
    return [value for value in values if isinstance(value, str)] or built_in_values(kind, locale.name)
