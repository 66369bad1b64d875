"""Which of a table's columns hold the text and its labels."""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from nlusift.data.formats.annotations import holds_slots, read_slots, unpacked, without_marks
from nlusift.errors import UserError
from nlusift.settings import Settings, suggest

USUAL_NAMES = {
    "text": ("text", "utterance", "query", "sentence", "utt", "phrase", "example"),
    "intent": ("intent", "label", "category", "intent_name", "class", "cats"),
    "domain": ("domain", "scenario"),
    "slots": ("slots", "entities", "annot_utt"),
}
"""By role. The first name wins over the others; plurals count too."""

_LAST_RESORTS = {
    "text": (("message", "question", "answer_from_anno", "data"), ("tokens", "words")),
    "slots": (("ner_tags",),),
}
_MAY_MARK_SLOTS = re.compile(r"(?!.*pred|other|raw|pick).*(tag|label|span|annotation|parse|logical|slot|bio)s?")
"""The names of columns that are the slots if their values say so."""

SAMPLE_ROWS = 1000
"""Columns are found among this many rows."""


class Columns(Settings):
    """The names of columns that are not found by their usual ones. An empty name says that there is no such column.

    Where files differ, `Said/text` stands for the first of those names that each file has.
    """

    text: str | None = None
    intent: str | None = None
    domain: str | None = None
    slots: str | None = None
    sheet: str | None = None
    """The sheet to read, in a workbook with several tables."""
    language: str | None = Field(default=None, exclude_if=lambda value: value is None)
    """The language to read, or `all`, in an assistant that has several."""


USUAL = Columns()


class Found(NamedTuple):
    """A file's own name for each role's column."""

    text: str
    intent: str | None
    domain: str | None
    slots: str | None


def matching(
    role: str, names: Collection[str], given: Mapping[str, str | None], ranks: Sequence[Sequence[str]]
) -> list[str]:
    """The best of the names that could play a role, whatever their letter case and spacing.

    That is the name `given` for it; or else its own, and then those of each of `ranks`, unless given to another role.
    """
    choices = _choices(given.get(role))
    if given.get(role) is None:
        taken = {plain_name(name) for other in given.values() for name in _choices(other)}
        names, choices = [name for name in names if plain_name(name) not in taken], [role]
    for wanted in choices:
        if wanted in names:
            return [wanted]
        if matches := [name for name in names if plain_name(name) == plain_name(wanted)]:
            return matches
    for rank in ranks if given.get(role) is None else ():
        usual = {plain_name(name) + plural for name in rank for plural in ("", "s")}
        if matches := [name for name in names if plain_name(name) in usual]:
            return matches
    return []


def only(role: str, matches: Sequence[str], path: Path) -> str | None:
    if len(matches) > 1:
        raise UserError(f"{path}: {' and '.join(matches)} could each hold the {role}. Name one: columns.{role}=NAME.")
    return matches[0] if matches else None


def candidates(role: str, names: Collection[str], columns: Columns) -> list[str]:
    """`matching`, for a role of an utterance."""
    given = {each: getattr(columns, each) for each in USUAL_NAMES}
    return matching(role, names, given, [USUAL_NAMES[role], *_LAST_RESORTS.get(role, ())])


def find_columns(
    names: Collection[str], columns: Columns, path: Path, sample: Sequence[Mapping[str, Any]] = ()
) -> Found:
    """Each role's column. A `sample` of the rows tells the slots, where a tool calls them `label` or `parse`."""
    unnamed = [name for name in names if name != columns.intent and _MAY_MARK_SLOTS.fullmatch(plain_name(name))]
    marking = [name for name in unnamed if any(holds_slots(record.get(name)) for record in sample)]
    no_intents = {*marking, *(name for name in unnamed if _holds_sentences(name, sample))}
    found = {}
    for role in USUAL_NAMES:
        usable = [name for name in names if role != "intent" or name not in no_intents]
        matches = candidates(role, usable, columns)
        # A labelling tool's own labels are lists, and the columns that were imported with the texts are not.
        lists = [name for name in matches if role == "intent" and any(isinstance(r.get(name), list) for r in sample)]
        found[role] = only(role, lists or matches, path)
        if found[role] is None and (given := getattr(columns, role)):
            raise UserError(
                f"{path} has no column {given}; {suggest(given, names)} "
                f"If the files differ, give each one's name: columns.{role}={given}/NAME."
            )
    if found["intent"] is None and columns.intent is None and "annotations" not in marking:
        # doccano's first exports: `"annotations": [{"label": 2, "user": 1}]`
        answers = (each for record in sample if isinstance(votes := record.get("annotations"), list) for each in votes)
        found["intent"] = "annotations" if any(isinstance(each, dict) and "label" in each for each in answers) else None
    text = found["text"] or _annotated_text([found["slots"]] if found["slots"] else marking, sample)
    if text is None:
        raise UserError(
            f"{path}: no column is called text, utterance or query; its columns are {listed(names)}. "
            "Name the right one with columns.text=NAME, or add a header row if there is none."
        )
    if found["slots"] is None and columns.slots is None:
        fitting = [name for name in marking if _fits(name, text, sample)]
        # Marks that do not fit are an error further on, unless they are a side column of a labelled table.
        found["slots"] = only("slots", fitting or ([] if found["intent"] else marking), path)
    return Found(text, found["intent"], found["domain"], found["slots"])


def listed(names: Collection[str]) -> str:
    return ", ".join(repr(name[:40]) for name in list(names)[:12]) + (", ..." if len(names) > 12 else "")


def plain_name(name: str) -> str:
    return re.sub(r"[\s_\-.:*\ufeff\u200b]+", "", name).casefold()


def _annotated_text(names: Sequence[str], sample: Sequence[Mapping[str, Any]]) -> str | None:
    """The one column of slots, if they are marked within the text."""
    values = [record.get(names[0]) for record in sample] if len(names) == 1 else []
    with contextlib.suppress(ValueError):
        if any(isinstance(value, str) and without_marks(value) != value for value in values):
            return names[0]
    return None


def _fits(name: str, text: str, sample: Sequence[Mapping[str, Any]]) -> bool:
    """Whether most of a column's marks are those of a column of texts."""
    marked = [record for record in sample if holds_slots(record.get(name))][:20]
    fitting = 0
    for record in marked:
        with contextlib.suppress(ValueError):
            said = unpacked(record.get(text)) or ""
            words = " ".join(map(str, said)) if isinstance(said, list) else without_marks(str(said))
            tokens = unpacked(record.get("tokens"))
            tokens = list(map(str, tokens)) if isinstance(tokens, list) else None
            read_slots(record[name], words, tokens)
            fitting += 1
    return 2 * fitting > len(marked)


def _holds_sentences(name: str, sample: Sequence[Mapping[str, Any]]) -> bool:
    """Whether a column has lists of sentences, as doccano's `label` has in a sequence-to-sequence project."""
    values = [str(value) for record in sample if isinstance(record.get(name), list) for value in record[name]]
    sentences = sum(bool(re.search(r"[.!?。！？]$|(\S+\s+){4}", value[:200])) for value in values)
    return len(set(values)) == len(values) and 2 * sentences > len(values)


def _choices(given: str | None) -> list[str]:
    return [name for name in (given, *given.split("/")) if name] if given else []
