"""Which of a table's columns hold the text and its labels."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from nlusift.errors import UserError
from nlusift.settings import Settings, suggest

USUAL_NAMES = {
    "text": ("text", "utterance", "query", "sentence", "utt", "phrase", "example", "tokens"),
    "intent": ("intent", "label", "category", "intent_name", "class"),
    "domain": ("domain", "scenario"),
    "slots": ("slots", "entities", "annot_utt"),
}
"""By role. The first name wins over the others; plurals count too."""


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


class Found(NamedTuple):
    """A file's own name for each role's column."""

    text: str
    intent: str | None
    domain: str | None
    slots: str | None


def candidates(role: str, names: Collection[str], columns: Columns) -> list[str]:
    """The best of the names that could play a role."""
    given: str | None = getattr(columns, role)
    if given is None:
        taken = {_plain(name) for other in USUAL_NAMES for name in _choices(getattr(columns, other))}
        names = [name for name in names if _plain(name) not in taken]
    for wanted in [role] if given is None else _choices(given):
        if matches := [wanted] if wanted in names else [name for name in names if _plain(name) == _plain(wanted)]:
            return matches
    usual = [_plain(name) + plural for name in USUAL_NAMES[role] for plural in ("", "s")]
    return [name for name in names if given is None and _plain(name) in usual]


def find_columns(names: Collection[str], columns: Columns, path: Path) -> Found:
    found = {}
    for role in USUAL_NAMES:
        matches = candidates(role, names, columns)
        if len(matches) > 1:
            raise UserError(
                f"{path}: {' and '.join(matches)} could each hold the {role}. Name one: columns.{role}=NAME."
            )
        if not matches and (given := getattr(columns, role)):
            raise UserError(
                f"{path} has no column {given}; {suggest(given, names)} "
                f"If the files differ, give each one's name: columns.{role}={given}/NAME."
            )
        found[role] = matches[0] if matches else None
    if found["text"] is None:
        raise UserError(
            f"{path}: no column is called text, utterance or query; its columns are {listed(names)}. "
            "Name the right one with columns.text=NAME, or add a header row if there is none."
        )
    return Found(found["text"], found["intent"], found["domain"], found["slots"])


def listed(names: Collection[str]) -> str:
    return ", ".join(repr(name[:40]) for name in list(names)[:12]) + (", ..." if len(names) > 12 else "")


def _choices(given: str | None) -> list[str]:
    return [name for name in (given, *given.split("/")) if name] if given else []


def _plain(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name).casefold()
