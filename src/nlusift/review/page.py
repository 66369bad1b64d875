"""The review page, for a selection's picks or an audit's findings."""

import hashlib
import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from nlusift.data.formats.records import record_of
from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Slot, Utterance
from nlusift.pages import write_html

_HERE = Path(__file__).parent
_ASSETS = [_HERE / name for name in ("review.css", "answers.js", "dialogs.js", "review.js")]
_EXAMPLES = 3

Reasons = Mapping[str, Any]
"""A pick's `pick_` fields, without the prefix."""


class Topic(Protocol):
    """A group of similar requests that no intent handles."""

    @property
    def number(self) -> int: ...
    @property
    def rows(self) -> int: ...
    @property
    def share(self) -> float: ...
    @property
    def keywords(self) -> Sequence[str]: ...
    @property
    def examples(self) -> Sequence[str]: ...


class Issue(Protocol):
    """An audit's finding. `rows` count from 0; a finding about intents has none."""

    @property
    def kind(self) -> str: ...
    @property
    def rows(self) -> Sequence[int]: ...
    @property
    def intents(self) -> Sequence[str]: ...
    @property
    def evidence(self) -> str: ...
    @property
    def fix(self) -> str: ...
    @property
    def suggested(self) -> str | None: ...
    @property
    def slots(self) -> Sequence[Slot] | None: ...


def write_picks_page(
    path: Path,
    picks: Sequence[Utterance],
    reasons: Sequence[Reasons],
    *,
    train: Sequence[Utterance] = (),
    intents: Iterable[str] = (),
    topics: Sequence[Topic] = (),
    notes: Sequence[str] = (),
    merge_into: str | None = None,
) -> Path:
    """Write the page on which people label the picks. It saves their answers as `STEM.answers.jsonl`."""
    names = {topic.number: f"group {topic.number}: {', '.join(topic.keywords[:3])}" for topic in topics}
    rows = [_pick(number, *pair, names) for number, pair in enumerate(zip(picks, reasons, strict=True), 1)]
    picked = {tag for row in rows for tag in row.get("tags", ())}
    findings = [
        {
            "title": names[topic.number],
            "text": f"{topic.rows:,} logged rows ({topic.share:.1%}) that no intent seems to handle.",
            "examples": list(topic.examples[:_EXAMPLES]),
            "filters": [{"tag": names[topic.number]}] if names[topic.number] in picked else [],
        }
        for topic in topics
    ]
    known = [*intents, *(row["guess"] for row in rows if "guess" in row)]
    return _write(path, path.stem, rows, train, known, findings, notes, merge_into)


def write_audit_page(
    path: Path,
    rows: Sequence[Utterance],
    quality: Iterable[float],
    issues: Sequence[Issue],
    *,
    notes: Sequence[str] = (),
    merge_into: str | None = None,
) -> Path:
    """Write the page on which people settle an audit's issues, given worst first. Every row can be corrected there."""
    items = [
        _row(number, row) | {"intent": row.intent, "quality": round(float(score), 3)}
        for number, (row, score) in enumerate(zip(rows, quality, strict=True), 1)
    ]
    flagged: dict[int, None] = {}
    findings = []
    for issue in issues:
        name = issue.kind.replace("_", " ")
        if not issue.rows or issue.kind in ("overlapping_intents", "few_rows"):
            filters = [{"intent": intent, "show": "every"} for intent in issue.intents]
            findings.append({"title": name, "text": f"{issue.evidence} {issue.fix}", "filters": filters})
            continue
        for position, index in enumerate(issue.rows):
            flagged[index] = None
            _add_issue(items[index], issue, name, first=not position)
    ordered = [items[index] for index in flagged] + [item for index, item in enumerate(items) if index not in flagged]
    return _write(path, "audit", ordered, rows, (), findings, notes, merge_into, audit=True)


def _row(number: int, row: Utterance) -> dict[str, Any]:
    record = record_of(Utterance(row.text, domain=row.domain, slots=row.slots))
    return {"number": int(number), "text": row.text} | {
        key: record[key] for key in ("domain", "slots") if record.get(key)
    }


def _pick(number: int, row: Utterance, reasons: Reasons, topics: Mapping[int, str]) -> dict[str, Any]:
    guess = row.intent or reasons.get("predicted")
    words = ", ".join(word["word"] for word in reasons.get("words", ()))
    notes = [reasons.get("reason") or (words and f"Picked for the words {words}.")]
    if nearest := reasons.get("nearest"):
        notes.append(f"Nearest training row: “{nearest}”")
    choices = dict.fromkeys([reasons.get("predicted"), *reasons.get("alternatives", ())])
    fields = {
        "guess": guess,
        "confidence": reasons.get("confidence") if guess == reasons.get("predicted") else None,
        "choices": [choice for choice in choices if choice and choice != guess],
        "slots": None if row.slots_marked else reasons.get("slots"),
        "count": reasons.get("count"),
        "tags": [topics[reasons["group"]]] if reasons.get("group") in topics else None,
        "notes": list(filter(None, notes)),
    }
    return _row(number, row) | {name: value for name, value in fields.items() if value}


def _add_issue(item: dict[str, Any], issue: Issue, name: str, *, first: bool) -> None:
    if name not in item.setdefault("tags", []):
        item["tags"].append(name)
    item.setdefault("notes", []).append(f"{issue.evidence} {issue.fix}".strip())
    choices = dict.fromkeys([*item.get("choices", ()), issue.suggested, *issue.intents])
    item["choices"] = [choice for choice in choices if choice and choice != item["intent"]]
    if issue.suggested:
        item.setdefault("guess", issue.suggested)
    if issue.slots is not None:
        item["guessed_slots"] = _row(0, Utterance(item["text"], slots=tuple(issue.slots))).get("slots", [])
    if issue.kind == "test_leak" or (issue.kind == "near_duplicate" and not first):
        item["remove"] = True


def _write(
    path: Path,
    name: str,
    rows: list[dict[str, Any]],
    train: Sequence[Utterance],
    intents: Iterable[str],
    findings: list[dict[str, Any]],
    notes: Sequence[str],
    merge_into: str | None,
    *,
    audit: bool = False,
) -> Path:
    examples: dict[str, list[str]] = defaultdict(list, {intent: [] for intent in intents})
    for row in train:
        if row.intent:
            examples[row.intent].append(row.text)
    slot_types = Counter(slot.type for row in train for slot in row.slots)
    slot_types.update(slot["type"] for row in rows for slot in row.get("slots", ()))
    answers_file = f"{name}.answers.jsonl"
    # The browser keeps the answers under this name, so a page written again with the same rows finds them.
    identity = json.dumps(sorted((row["number"], row["text"], row.get("intent")) for row in rows))
    content = {
        "id": hashlib.sha256(identity.encode()).hexdigest()[:24],
        "audit": audit,
        "file": answers_file,
        "rows": rows,
        "intents": [[intent, texts[:_EXAMPLES]] for intent, texts in sorted(examples.items())],
        "outOfScope": [intent for intent in examples if is_out_of_scope(intent)],
        "slotTypes": [kind for kind, _ in slot_types.most_common()],
        "findings": findings,
    }
    command = f"nlusift merge train={shlex.quote(merge_into or 'TRAIN')} answers={shlex.quote(answers_file)}"
    write_html(path, _HERE / "review.html", _ASSETS, content, notes=notes, command=f"{command} in_place=true")
    return path
