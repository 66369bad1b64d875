"""From answers to the changes that make the data agree with them. Data that already agrees gets no change."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from nlusift.data.duplicates import dedup_key
from nlusift.data.labels import OUT_OF_SCOPE, LabelAligner
from nlusift.data.utterance import Slot, Utterance
from nlusift.merge.answers import Answer, same_text
from nlusift.merge.dataset import Change, Stored, keys_once_stored, marks_of
from nlusift.merge.settled import settled_row


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    settled: list[Utterance] = field(default_factory=list)
    """What to remember, since the data will not show it."""
    held: list[str] = field(default_factory=list)
    agreed: int = 0
    """Answers that the data holds already."""


def plan_changes(answers: Iterable[Answer], stored: Sequence[Stored]) -> Plan:
    """The answers about one text say what all of its rows should be, so a text's copies are settled together."""
    planner = _Planner(stored)
    about = defaultdict(list)
    for answer in answers:
        about[same_text(answer.asked)].append(answer)
    for text, group in about.items():
        planner.settle(text, group)
    planner.add_the_rest()
    return planner.plan


def for_testing(added: Sequence[Change], trained: Iterable[Stored], share: float) -> list[Change]:
    """A share of the new rows, drawn by a hash of their text. Every intent keeps a row to train on."""
    intents, spare = {each.row.intent for each in trained}, []
    rows = [(change, change.new) for change in added if change.new]
    for change, row in sorted(rows, key=lambda pair: hashlib.sha256(dedup_key(pair[1].text).encode()).digest()):
        if row.intent in intents:
            spare.append(change)
        intents.add(row.intent)
    return spare[: round(share * len(added))]


class _Planner:
    def __init__(self, stored: Sequence[Stored]) -> None:
        self.plan = Plan()
        self._stored = stored
        self._aligned = LabelAligner(each.row for each in stored)
        self._by_text: dict[str, list[Stored]] = defaultdict(list)
        self._domains: dict[str | None, set[str | None]] = defaultdict(set)
        for each in stored:
            self._by_text[same_text(each.row.text)].append(each)
            self._domains[each.row.intent].add(each.row.domain)
        self._new: list[Answer] = []

    def settle(self, text: str, answers: list[Answer]) -> None:
        self._remember(answers, trained=text in self._by_text)
        labels = [replace(answer, row=self._aligned(answer.row)) for answer in answers if answer.verdict == "label"]
        removal = next((answer for answer in answers if answer.verdict in ("removed", "out_of_scope")), None)
        rows = list(self._by_text.get(text, ()))
        if all(answer.original_intent for answer in answers):  # a row that has changed since the audit is left alone
            meant = {intent for answer in answers for intent in (answer.original_intent, answer.row.intent)}
            rows = [each for each in rows if each.row.intent in meant]
        edited = {same_text(answer.row.text) for answer in labels} - {text}
        already = [each for other in edited for each in self._by_text.get(other, ())]

        pairs, waiting = [], []
        for answer in sorted(labels, key=lambda answer: answer.original_intent not in (None, answer.row.intent)):
            wanted = (same_text(answer.row.text), answer.row.intent)
            agreeing = [each for each in rows + already if (same_text(each.row.text), each.row.intent) == wanted]
            if match := max(agreeing, key=lambda each: marks_of(each.row) == marks_of(answer.row), default=None):
                (rows if match in rows else already).remove(match)
                pairs.append((answer, match))
            else:
                waiting.append(answer)
        intents = sorted({answer.row.intent or "" for answer in labels})
        if len(intents) > 1 and len(waiting) > len(rows):
            self.plan.held += [each.held(f"has answers that disagree: {', '.join(intents)}.") for each in waiting]
            waiting, removal = [], None
        for answer in waiting:
            if rows:
                match = max(rows, key=lambda each: each.row.intent == answer.original_intent)
                rows.remove(match)
                pairs.append((answer, match))
            else:
                self._new.append(answer)
        for answer, match in pairs:
            self._correct(match, answer)
        if removal:
            self.plan.changes += [Change(removal, each, None) for each in rows]
        elif len(intents) == 1:
            for each in rows:
                self._correct(each, replace(labels[0], row=Utterance(each.row.text, intents[0]), original_text=None))

    def add_the_rest(self) -> None:
        """Add the texts that the data lacks, unless it has a duplicate of theirs."""
        if not self._new:
            return
        outcome = {change.old: change.new for change in self.plan.changes}
        known = defaultdict(set)
        for row in filter(None, (outcome.get(each, each.row) for each in self._stored)):
            known[dedup_key(row.text)].add(row.intent)
        for answer in self._new:
            intents = {intent for key in keys_once_stored(answer.row) for intent in known[key]}
            if answer.row.intent in intents:
                self.plan.agreed += 1
            elif others := sorted(filter(None, intents)):
                self.plan.held.append(answer.held(f"duplicates a row of {', '.join(others)}. Correct that row."))
            elif answer.original_intent:
                self.plan.held.append(answer.held("is no longer in the training data."))
            else:
                known[dedup_key(answer.row.text)].add(answer.row.intent)
                self.plan.changes.append(Change(answer, None, replace(answer.row, domain=self._domain(answer.row))))

    def _remember(self, answers: list[Answer], *, trained: bool) -> None:
        for answer in answers:
            if answer.verdict == "out_of_scope":
                self.plan.settled.append(settled_row(answer.row.text, "out_of_scope", OUT_OF_SCOPE))
            elif answer.verdict == "removed" or (answer.verdict == "skipped" and not trained):
                self.plan.settled.append(settled_row(answer.asked, answer.verdict))
            elif answer.original_intent and answer.verdict == "label" and answer.review != "unchanged":
                self.plan.settled.append(settled_row(answer.row.text, "kept", answer.row.intent))
            if answer.original_text and dedup_key(answer.original_text) != dedup_key(answer.row.text):
                self.plan.settled.append(settled_row(answer.original_text, "edited"))

    def _correct(self, stored: Stored, answer: Answer) -> None:
        old, given = stored.row, answer.row
        new = replace(old, intent=given.intent, no_intent=False)
        if given.intent != old.intent:
            new = replace(new, domain=self._domain(given) or old.domain)
        reworded = same_text(given.text) != same_text(old.text)
        if given.slots_marked and (reworded or marks_of(given) != marks_of(old)):
            details = {(slot.type, old.value(slot)): slot.extra for slot in old.slots}
            slots = [replace(s, extra={**details.get((s.type, given.value(s)), {}), **s.extra}) for s in given.slots]
            new = replace(new, text=given.text, slots=tuple(slots), no_slots=not slots)
        elif reworded:
            new = replace(new, text=given.text, slots=_found_again(old, given.text))
        if new == old:
            self.plan.agreed += 1
        else:
            self.plan.changes.append(Change(answer, stored, new))

    def _domain(self, row: Utterance) -> str | None:
        """An intent's only domain; else the answer's, if the data has domains at all."""
        if len(domains := self._domains.get(row.intent, set())) == 1:
            return next(iter(domains))
        return row.domain if any(map(any, self._domains.values())) else None


def _found_again(row: Utterance, text: str) -> tuple[Slot, ...]:
    """A row's slots in its edited text, as far as their words are still there."""
    slots, done = [], 0
    for slot in sorted(row.slots, key=lambda slot: slot.start):
        if (start := text.find(row.value(slot), done)) >= 0:
            done = start + slot.end - slot.start
            slots.append(replace(slot, start=start, end=done))
    return tuple(slots)
