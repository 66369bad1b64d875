"""People's answers, from the review page's file, a spreadsheet or a labelling tool's export."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from rapidfuzz import fuzz

from nlusift.data.formats import Columns, format_of, read_located, skipping_bad_rows
from nlusift.data.formats.marks import RAW_INTENT
from nlusift.data.utterance import Slot, Utterance

Verdict = Literal["label", "out_of_scope", "skipped", "removed"]

_SLOT_DETAILS = ("value", "role", "group")
"""What a slot may take into training data. Anything else, such as an extractor's confidence, is the log's."""
_VERDICTS: dict[str, Verdict] = {"out_of_scope": "out_of_scope", "skipped": "skipped", "removed": "removed"}
_PAGE_LABELS = ("accepted", "chosen", "kept", "edited", "unchanged")


@dataclass(frozen=True)
class Answer:
    place: str
    """Its file and line."""
    row: Utterance
    """The text and its labels, without any other field."""
    verdict: Verdict = "label"
    review: str | None = None
    """What was done on the review page, where an intent is chosen from a list and not typed."""
    original_text: str | None = None
    """The text as it was asked about, if it has been edited."""
    original_intent: str | None = None
    """The intent that the row had in the training data, if it comes from an audit."""
    audit_row: int | None = None

    @property
    def asked(self) -> str:
        return self.original_text or self.row.text

    def held(self, cause: str) -> str:
        return f'{self.place}: "{same_text(self.row.text)[:50]}" {cause}'


def same_text(text: str) -> str:
    """What a text keeps on its way through a spreadsheet or a file with a line a row."""
    return " ".join(text.split())


def read_answers(paths: Sequence[Path], columns: Columns) -> tuple[list[Answer], int, list[str]]:
    """The answers, the number of rows that have none, and a sentence for each row that cannot be read."""
    with skipping_bad_rows() as faults:
        by_file = read_located(paths, columns)
    answers, blank = [], 0
    for path, located in by_file.items():
        unit = format_of(path).unit
        for number, row in located:
            if (answer := _answer(f"{path}, {unit} {number}", row)) is None:
                blank += 1
            elif answer.asked.strip() and (row.text.strip() or answer.verdict in ("skipped", "removed")):
                answers.append(answer)
            else:
                faults.append(f"{answer.place}: the text is empty.")
    return answers, blank, list(map(str, faults))


def with_edits_found(answers: Iterable[Answer], train: Sequence[Utterance]) -> list[Answer]:
    """Where a text was edited in an audit's `rows.csv`, the row's number tells which training row it was."""
    answers = list(answers)
    trained, answered = ({same_text(row.text) for row in rows} for rows in (train, [each.row for each in answers]))

    def found(answer: Answer) -> Answer:
        if not answer.audit_row or answer.audit_row > len(train) or same_text(answer.row.text) in trained:
            return answer
        was = train[answer.audit_row - 1].text
        is_edit = same_text(was) not in answered and fuzz.ratio(was, answer.row.text) >= 60
        return replace(answer, original_text=was) if is_edit else answer

    return list(map(found, answers))


def _answer(place: str, row: Utterance) -> Answer | None:
    review, original, intent, number = (
        str(row.extra.get(name) or "") for name in ("review", "original_text", "original_intent", "row")
    )
    verdict = _VERDICTS.get(review, "out_of_scope" if row.no_intent else "label")
    if verdict == "label" and row.intent is None:
        if "?" not in str(raw := row.extra.get(RAW_INTENT)) or not isinstance(raw, str):
            return None
        verdict = "skipped"
    from_page = review in _PAGE_LABELS or review in _VERDICTS
    slots = tuple(_plain(slot, row) for slot in row.slots)
    return Answer(
        place,
        # Only the page shows a row's slots for certain, so only its answers can say that there are none.
        Utterance(row.text, row.intent, row.domain, slots, no_slots=row.no_slots and from_page),
        verdict,
        review if from_page else None,
        original if original.strip() and same_text(original) != same_text(row.text) else None,
        intent if intent and from_page else None,
        int(number) if number.isdecimal() and "label_quality" in row.extra else None,
    )


def _plain(slot: Slot, row: Utterance) -> Slot:
    details = {name: value for name, value in slot.extra.items() if name in _SLOT_DETAILS}
    if details.get("value") == row.value(slot):
        del details["value"]
    return Slot(slot.type, slot.start, slot.end, details)
