"""The review spreadsheet: a drop-down of intents, and slots marked in the text so that it can be edited."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nlusift.atomic import atomic
from nlusift.data.formats.annotations import read_slots
from nlusift.data.formats.rasa_markup import marked_up
from nlusift.data.formats.records import cell_text, record_of
from nlusift.data.labels import IntentSpellings
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.review.page import Reasons

MAX_CELL = 32_767
MAX_ROWS = 1_048_575
_WIDTHS = {"text": 70, "intent": 28, "pick_predicted": 28, "pick_reason": 70}
_PROMPT = "Choose an intent, or type a new one. Choose skip to be rid of the row; leave it blank to decide later."


def write_picks_sheet(
    path: Path,
    picks: Sequence[Utterance],
    reasons: Sequence[Reasons],
    *,
    train: Sequence[Utterance] = (),
    intents: Iterable[str] = (),
) -> Path:
    """Write a workbook whose `intent` column people fill in. A hidden column remembers each text as it was logged."""
    import xlsxwriter

    if len(picks) > MAX_ROWS or any(len(row.text) > MAX_CELL for row in picks):
        raise UserError(f"{path}: a sheet holds {MAX_ROWS:,} rows and {MAX_CELL:,} characters a cell. Write a .csv.")
    records = [_record(*pair) for pair in zip(picks, reasons, strict=True)]
    used = dict.fromkeys(name for record in records for name in record)
    names = list(dict.fromkeys(["text", "intent", *(name for name in _WIDTHS if name in used), *used]))
    spellings = IntentSpellings([*intents, *(row.intent for row in [*train, *picks])])
    choices = list(dict.fromkeys([*sorted(spellings.known), spellings.out_of_scope, "skip"]))

    with atomic(path) as draft, xlsxwriter.Workbook(draft) as book:
        sheet, lists = book.add_worksheet("picks"), book.add_worksheet("intents")
        # The text format keeps a typed 007 or 7:30 as it was typed.
        as_text, heading = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "bottom": 1})
        for column, name in enumerate(names):
            hidden = {"hidden": name == "original_text"}
            sheet.set_column(column, column, _WIDTHS.get(name, 16), as_text if column < 2 else None, hidden)
            sheet.write_string(0, column, name, heading)
            for line, record in enumerate(records, 1):
                if type(value := record.get(name)) in (int, float) and abs(value) < 1e11:  # type: ignore[arg-type]
                    sheet.write_number(line, column, value)
                elif text := cell_text(value):
                    sheet.write_string(line, column, text, as_text)
        for line, choice in enumerate(choices):
            lists.write_string(line, 0, choice)
        lists.hide()
        rule = {"validate": "list", "source": f"=intents!$A$1:$A${len(choices)}", "input_message": _PROMPT}
        warning = {"error_type": "warning", "error_message": "No intent has this name yet. Make it a new one?"}
        sheet.data_validation(1, 1, max(len(records), 1), 1, rule | warning)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(records), len(names) - 1)
    return path


def _record(row: Utterance, reasons: Reasons) -> dict[str, object]:
    if not row.slots_marked and reasons.get("slots"):
        row = replace(row, slots=read_slots(list(reasons["slots"]), row.text))
    fields = {name: value for name, value in record_of(row).items() if name != "slots" and not _is_guessed_slots(name)}
    return fields | {"text": marked_up(row), "original_text": row.text}


def _is_guessed_slots(name: str) -> bool:
    return name.startswith("pick") and name.endswith("_slots")
