"""Rows for an export that keeps a slot as a placeholder and not as words, as Lex does."""

from dataclasses import replace

from nlusift.data.duplicates import dedup_key
from nlusift.data.formats import format_of
from nlusift.data.utterance import Utterance
from nlusift.merge.dataset import Change, Dataset
from nlusift.merge.plan import Plan
from nlusift.merge.settled import settled_row


def plan_templates(plan: Plan, data: Dataset) -> int:
    """Change a plan's rows to what their templates read back as, each once. Returns how many lose a slot by it."""
    marked = {change: change.new for change in plan.changes if change.new and change.new.slots}
    filled: dict[Change, Utterance] = {}
    for path in {data.home_of(row) for row in marked.values()}:
        own = {change: row for change, row in marked.items() if data.home_of(row) == path}
        stored = format_of(path).as_stored(list(own.values()), path, data.columns)
        filled |= {change: row for change, row in zip(own, stored, strict=True) if row is not change.new}
    if not filled:
        return 0
    kept = data.rows_after([replace(change, new=None) if change in filled else change for change in plan.changes])
    intents = {dedup_key(row.text): row.intent for row in kept}
    changes, lost = [], 0
    for change in plan.changes:
        if (row := filled.get(change)) is None:
            changes.append(change)
            continue
        if (intent := intents.get(key := dedup_key(row.text))) is None:
            intents[key] = row.intent
            changes.append(replace(change, new=row))
            lost += len(row.slots) < len(marked[change].slots)
        elif intent != row.intent:
            plan.held.append(change.answer.held(f"has the same template as a row of {intent}. Correct that row."))
            continue
        elif change.old:
            changes.append(replace(change, new=None))
        else:
            plan.agreed += 1
        if dedup_key(marked[change].text) != key:
            plan.settled.append(settled_row(marked[change].text, "edited"))
    plan.changes = changes
    return lost
