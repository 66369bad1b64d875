"""JSON files that list intents, each with its examples: Watson, Lex V1, Alexa, Dialogflow's API and `intents.json`."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlusift.data.formats.columns import Columns
from nlusift.data.formats.dialogflow import phrase_utterance
from nlusift.data.formats.exports import (
    AmendableExport,
    Documents,
    Example,
    Export,
    counted,
    fits_no_intent,
    get,
    items,
    list_in,
    load_json,
    peek_json,
)
from nlusift.data.formats.lex import checked_name, checked_text, filled_again, sample_utterance
from nlusift.data.formats.offsets import utf16_length
from nlusift.data.formats.phrases import ValuesOf, built_in_values, from_template
from nlusift.data.formats.records import OUR_COLUMNS, utterance_of
from nlusift.data.utterance import Utterance

_SLOT_TYPES = ("slotTypes", "slot_types", "types")


@dataclass(eq=False)
class IntentList(Export):
    name: str
    places: tuple[str, ...]
    """Where the list of intents, or a single one, may stand; `""` is the document itself."""
    name_keys: tuple[str, ...]
    example_keys: tuple[str, ...]
    parse: Callable[..., Utterance]
    """Takes an example, its `intent`, that intent's `definition`, and the `owner` of the list of intents."""
    other_sections: tuple[str, ...] = ()
    general: bool = False

    def claims(self, path: Path) -> bool:
        return any(self._examples_of(each, place) for place, each in self._intents(peek_json(path)))

    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        for place, definition in self._intents(documents[path]):
            owner, listed = get(documents[path], place.rpartition(".")[0]), self._examples_of(definition, place)
            parse = functools.partial(self.parse, intent=self._name(definition), definition=definition, owner=owner)
            yield from (Example(listed, position, parse) for position in range(len(listed)))

    def unread(self, path: Path) -> list[str]:
        content = load_json(path)
        intents = list(self._intents(content))
        responses = sum(len(items(each, "responses")) for _, each in intents)
        slots = [slot for _, each in intents for slot in items(each, "slots")]
        replies = sum(len(items(slot, key)) for slot in slots for key in self.example_keys)
        empty = [str(self._name(each)) for place, each in intents if not self._examples_of(each, place)]
        return [
            *counted(self._owner(content), self.other_sections),
            *([f"responses ({responses:,})"] if responses else []),
            *([f"answers to the slots' prompts ({replies:,})"] if replies else []),
            *([f"the intents with no example ({', '.join(empty)})"] if empty else []),
        ]

    def _intents(self, content: Any) -> Iterator[tuple[str, dict[str, Any]]]:
        for place in self.places:
            found = get(content, place)
            for each in found if isinstance(found, list) else [found]:
                if isinstance(get(each, "text"), str):  # a list of utterances, not of intents
                    break
                if (isinstance(found, list) or self._examples_of(each, place)) and self._name(each) is not None:
                    yield place, each

    def _owner(self, content: Any) -> Any:
        return get(content, next((place for place, _ in self._intents(content)), "").rpartition(".")[0])

    def _name(self, definition: Any) -> Any:
        return next((name for key in self.name_keys if isinstance(name := get(definition, key), str | int)), None)

    def _examples_of(self, definition: Any, place: str) -> list[Any]:
        # Anywhere but under `intents`, a list called `text` is one utterance's tokens.
        keys = (key for key in self.example_keys if key != "text" or place == "intents")
        return next((listed for key in keys if (listed := items(definition, key))), [])


class _AmendableList(IntentList, AmendableExport):
    def _definition(self, name: str | None, content: Any) -> dict[str, Any] | None:
        return next((each for _, each in self._intents(content) if self._name(each) == name), None)

    def _list_for(self, name: str | None, content: Any, new: Callable[[], dict[str, Any]]) -> list[Any]:
        """The list of an intent's examples. An intent that the export lacks is made."""
        if not (definition := self._definition(name, content)):
            if not isinstance(listed := get(content, next(self._intents(content))[0]), list):
                raise ValueError(f"it holds one intent, and that is not {name}.")
            listed.append(definition := new())
        return list_in(definition, self.example_keys[0])


class Watson(_AmendableList):
    def examples(self, path: Path, documents: Documents, columns: Columns) -> Iterator[Example]:
        yield from super().examples(path, documents, columns)
        listed = items(self._owner(documents[path]), "counterexamples")
        yield from (Example(listed, position, _counterexample) for position in range(len(listed)))

    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        owner = self._owner(documents[path])
        if isinstance(owner, dict) and fits_no_intent(row, (get(each, "intent") for each in items(owner, "intents"))):
            list_in(owner, "counterexamples").append({"text": row.text})
            return
        if row.intent is None:
            raise ValueError("a bare list of intents has no place for counterexamples.")
        # Watson refuses a mention of an entity that the skill does not define.
        defined = [get(entity, "entity") for entity in items(owner, "entities")]
        mentions = [
            {"entity": slot.type, "location": [utf16_length(row.text[:at]) for at in (slot.start, slot.end)]}
            for slot in row.slots
            if slot.type in defined
        ]
        listed = self._list_for(row.intent, documents[path], lambda: {"intent": row.intent, "examples": []})
        listed.append({"text": row.text} | ({"mentions": mentions} if mentions else {}))


class LexV1(_AmendableList):
    def add(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> None:
        def new() -> dict[str, Any]:
            return {"name": checked_name(row), "fulfillmentActivity": {"type": "ReturnIntent"}, "slots": []}

        listed = self._list_for(row.intent, documents[path], new)
        text = checked_text(row, _slot_names(self._definition(row.intent, documents[path])))
        listed.append({"utterance": text} if listed and isinstance(listed[0], dict) else text)

    def stored(self, row: Utterance, path: Path, documents: Documents, language: str | None) -> Utterance:
        definition = self._definition(row.intent, documents[path])
        return filled_again(row, _slot_names(definition), _slot_values(definition, self._owner(documents[path])))


def _plain(example: Any, intent: Any, **_: Any) -> Utterance:
    fields = example if isinstance(example, dict) else {"text": example}
    marks = fields.get("mentions") or fields.get("entities") or None
    text = fields.get("text", fields.get("utterance"))
    if not isinstance(text, str | int | float):
        raise ValueError(f'under {intent}, an example should be text, or an object like {{"text": "play jazz"}}.')
    return utterance_of({"text": text, "intent": intent, "slots": marks}, OUR_COLUMNS)


def _counterexample(example: Any) -> Utterance:
    return Utterance(_plain(example, "counterexamples").text, no_intent=True)


def _watson_example(example: Any, intent: Any, definition: Any, owner: Any) -> Utterance:
    """`@brand` stands for any value of that entity, if the skill defines it."""
    row = _plain(example, intent)
    if row.slots or "@" not in row.text:
        return row
    values = {
        str(get(entity, "entity")): [
            str(get(each, "value")) for each in items(entity, "values") if not get(each, "patterns")
        ]
        for entity in items(owner, "entities")
    }
    reference = rf"(?<![\w@])(?P<value>)@(?P<slot>{'|'.join(map(re.escape, values))})(?![\w:-])"
    return from_template(row.text, re.compile(reference), values.__getitem__, intent=intent) if values else row


def _template(example: Any, intent: Any, definition: Any, owner: Any) -> Utterance:
    return sample_utterance(example, intent, _slot_values(definition, owner))


def _slot_names(definition: Any) -> list[Any]:
    return [get(slot, "name") for slot in items(definition, "slots")]


def _slot_values(definition: Any, owner: Any) -> ValuesOf:
    def values_of(slot: str) -> Sequence[str]:
        slots = (each for each in items(definition, "slots") if get(each, "name") == slot)
        kind = next((get(each, "slotType") or get(each, "type") for each in slots), None)
        types = (each for key in _SLOT_TYPES for each in items(owner, key) if get(each, "name") == kind)
        entries = (entry for each in types for key in ("enumerationValues", "values") for entry in items(each, key))
        values = [get(entry, "value") or get(entry, "name.value") or entry for entry in entries]
        return [value for value in values if isinstance(value, str)] or built_in_values(kind, get(owner, "locale"))

    return values_of


def _phrase(example: Any, intent: Any, definition: Any, owner: Any) -> Utterance:
    is_plain = not (get(example, "data") or get(example, "parts"))
    return _plain(example, intent) if is_plain else phrase_utterance(example, intent, definition)


_ALEXA = ("interactionModel.languageModel.intents", "languageModel.intents", "intents")
_LISTS = ("patterns", "examples", "utterances", "phrases", "questions", "text")

ALEXA = IntentList("Alexa", _ALEXA, ("name", "intent"), ("samples",), _template, _SLOT_TYPES)
FORMATS = (
    Watson(
        "Watson",
        ("intents", "workspace.intents", ""),
        ("intent",),
        ("examples",),
        _watson_example,
        ("entities", "dialog_nodes", "actions"),
    ),
    LexV1(
        "Lex V1",
        ("resource.intents", "resource", "intents", ""),
        ("name", "intentName"),
        ("sampleUtterances",),
        _template,
        _SLOT_TYPES,
    ),
    ALEXA,
    IntentList(
        "Dialogflow intents", ("intents", ""), ("displayName", "name"), ("trainingPhrases", "userSays"), _phrase
    ),
    IntentList(
        "intents.json", ("intents", "data", ""), ("tag", "intent", "name", "label"), _LISTS, _plain, general=True
    ),
)
