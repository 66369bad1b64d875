"""Label Studio: its JSON, JSON-MIN and CSV exports, and tasks with the model's guess filled in."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nlusift.data.formats import delimited
from nlusift.data.formats.annotations import holds_slots
from nlusift.data.formats.base import Choices, Format, Located, reject
from nlusift.data.formats.columns import Columns, Found, candidates, only
from nlusift.data.formats.exports import get, items, load_json, peek_json
from nlusift.data.formats.marks import GUESS, RAW_INTENT, REVIEW
from nlusift.data.formats.records import columns_of, json_text, records_of, utterance_of
from nlusift.data.formats.streams import first_lines, suffix
from nlusift.data.formats.table import NUMBER
from nlusift.data.formats.votes import agreed
from nlusift.data.labels import OUT_OF_SCOPE, is_out_of_scope
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance

_OWN_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_CHOICES = {"intent": "intent_choices", "slots": "slot_choices"}
"""The fields of our tasks from which the labelling interface takes its intents and slot types."""
_TEMPLATE_NAMES = ("sentiment", "choice", "choices", "topic", "taxonomy")
"""What Label Studio's own templates call their choices."""
_MODEL = "nlusift"


class LabelStudio(Format):
    name = "Label Studio"
    suffixes = (".labelstudio.json", ".label-studio.json")
    unit = "task"

    def claims(self, path: Path) -> bool:
        if suffix(path) in delimited.FORMAT.suffixes:
            return any("annotation_id" in line and "annotator" in line for line in first_lines(path)[:1])
        records = _listed(peek_json(path))
        return _are_tasks(records) or any(isinstance(each, dict) and "annotation_id" in each for each in records)

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        return True

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        if suffix(path) in delimited.FORMAT.suffixes:
            batches = (batch.drop(NUMBER).to_dicts() for batch in delimited.FORMAT.batches(path, columns))
            records = [{k: v for k, v in row.items() if v is not None} for row in itertools.chain(*batches)]
        else:
            records = _listed(load_json(path))
        if records:
            found, tasks = (_from_tasks if _are_tasks(records) else _from_flat)(records, columns, path)
            yield from agreed(_parsed(tasks, found, path), path, self.unit)

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        self.write_for_labelling(rows, path, {})

    def write_for_labelling(self, rows: Sequence[Utterance], path: Path, choices: Choices) -> None:
        given = (label for row in rows for label in (row.intent, row.extra.get(GUESS)) if isinstance(label, str))
        intents = sorted(
            {part for name in (*choices.get("intent", ()), *given) for part in name.split(INTENT_SEPARATOR)}
        )
        types = sorted({*choices.get("slots", ()), *(slot.type for row in rows for slot in row.slots)})
        offered = {
            "intent": intents if any(map(is_out_of_scope, intents)) else [*intents, OUT_OF_SCOPE],
            "slots": types,
        }
        fields = {_CHOICES[role]: [{"value": name} for name in names] for role, names in offered.items()}
        tasks = ",\n".join(
            json_text(_task(row, record | fields)) for row, record in zip(rows, records_of(rows), strict=True)
        )
        path.write_text(f"[\n{tasks}\n]\n", encoding="utf-8", newline="")


FORMAT = LabelStudio()

Tasks = list[list[dict[str, Any]]]
"""For each task, a record for each of its annotations, or a single one without labels."""


def _listed(content: Any) -> list[Any]:
    return [content] if isinstance(content, dict) else items(content)


def _are_tasks(records: list[Any]) -> bool:
    keys = {"data", "id", "annotations", "completions", "predictions"}
    first = records[0] if records else None
    return (
        isinstance(get(first, "data"), dict)
        and isinstance(first, dict)
        and (first.keys() <= keys or len(keys & first.keys()) > 2)
    )


def _from_tasks(tasks: list[Any], columns: Columns, path: Path) -> tuple[Found, Tasks]:
    results = [each for task in tasks for answer in _answers(task) for each in items(answer, "result")]
    controls = dict.fromkeys(str(get(each, "from_name")) for each in results if _choice(each) is not None)
    marks_slots = any(get(each, "value.labels") for each in results)
    data = [fields if isinstance(fields := get(task, "data"), dict) else {} for task in tasks]
    shown = [str(get(each, "to_name")) for each in results[:1]]
    found = columns_of(
        data, _with_text(data, shown, columns).model_copy(update={"intent": None} if controls else {}), path
    )
    control = only("intent", candidates("intent", controls, columns) or list(controls), path)
    by_task = []
    for task, fields in zip(tasks, data, strict=True):
        record = {found.text: None} | fields | ({"task_id": task["id"]} if get(task, "id") is not None else {})
        if control and found.intent in record:  # it was imported with the text, and is what people were asked to check
            record[RAW_INTENT] = record.pop(found.intent)
        answers = [each for each in _answers(task) if _stands(each)]
        answers = [each for each in answers if get(each, "ground_truth")] or answers
        if not answers and (_answers(task) or get(task, "cancelled_annotations")):
            record[REVIEW] = "skipped"
        guesses = [each for each in items(task, "predictions") if get(each, "model_version") == _MODEL]
        guessed = {found.slots or "slots": spans} if guesses and (spans := _spans(guesses[0])) else {}
        labels = [_labels(each, control, found, marks_slots=marks_slots) for each in answers]
        by_task.append([record | each for each in labels] or [record | guessed])
    return found._replace(intent=found.intent or "intent"), by_task


def _from_flat(records: list[Any], columns: Columns, path: Path) -> tuple[Found, Tasks]:
    """JSON-MIN and CSV have a row for each annotation, and a column for each control under any name."""
    records = [record if isinstance(record, dict) else {} for record in records]
    names = [
        name for name in dict.fromkeys(itertools.chain(*records)) if name not in (*_OWN_FIELDS, *_CHOICES.values())
    ]
    spans = [name for name in names if any(holds_slots(record.get(name)) for record in records)]
    columns = _with_text([{name: None for name in names if name not in spans}], [], columns)
    found = columns_of(records, columns, path)
    if len(spans) == 1 and columns.slots is None and found.slots not in names:
        found = found._replace(slots=spans[0], intent="intent" if found.intent == spans[0] else found.intent)
    rest = [name for name in names if name not in found and not name.startswith(("pick_", "raw_"))]
    if (
        columns.intent is None
        and suffix(path) == ".json"
        and found.intent not in (controls := _controls(records, found.text))
    ):
        answered = [name for name in controls if name in rest and name.lower() in _TEMPLATE_NAMES]
        found = found._replace(intent=only("intent", answered, path) or found.intent)
    if found.intent not in names and columns.intent is None:
        # A project has at least one control, so without spans a lone further column is it.
        likely = [name for name in rest if name.lower() in _TEMPLATE_NAMES] or (
            rest if len(rest) == 1 and not spans else []
        )
        found = found._replace(intent=only("intent", likely, path))
    by_task = defaultdict(list)
    for number, record in enumerate(records):
        by_task[str(record.get("id", number)), str(record.get(found.text))].append({found.text: None} | record)
    return found, list(by_task.values())


def _with_text(data: Sequence[dict[str, Any]], shown: list[str], columns: Columns) -> Columns:
    """The columns, with the text named where it has no usual name but is the only field, or the one that was shown."""
    names = list(dict.fromkeys(itertools.chain(*data)))
    if columns.text is not None or candidates("text", names, columns):
        return columns
    likely = [name for name in shown if name in names] or [name for name in names if name not in _TEMPLATE_NAMES]
    return columns.model_copy(update={"text": likely[0]}) if len(likely) == 1 else columns


def _answers(task: Any) -> list[Any]:
    return items(task, "annotations") or items(task, "completions")


def _stands(answer: Any) -> bool:
    return not (get(answer, "was_cancelled") or get(answer, "skipped") or get(answer, "last_action") == "rejected")


def _controls(records: list[dict[str, Any]], text: str) -> list[str]:
    """JSON-MIN has a task's imported fields, then its `id`, then what was answered."""
    orders = (list(record) for record in records if record.keys() >= {text, "id", "annotator"})
    after_id = (keys[keys.index("id") + 1 : keys.index("annotator")] for keys in orders)
    return list(dict.fromkeys(name for keys in after_id if text not in keys for name in keys))


def _choice(result: Any) -> Any:
    """What was chosen for the whole text, and not for one of its spans."""
    value = get(result, "value")
    return value if (get(value, "choices") or get(value, "taxonomy")) and "start" not in value else None


def _spans(answer: Any) -> list[Any]:
    return [each["value"] for each in items(answer, "result") if get(each, "value.labels")]


def _labels(answer: Any, control: str | None, found: Found, *, marks_slots: bool) -> dict[str, Any]:
    chosen = {str(each.get("from_name")): value for each in items(answer, "result") if (value := _choice(each))}
    labels = {name: value.get("choices", value) for name, value in chosen.items() if name != control}
    labels |= {found.intent or "intent": chosen[control]} if control in chosen else {}
    return labels | ({found.slots or "slots": _spans(answer)} if marks_slots else {})


def _parsed(tasks: Tasks, found: Found, path: Path) -> Iterable[tuple[int, list[Utterance]]]:
    for number, records in enumerate(tasks, 1):
        try:
            rows = [utterance_of(record, found) for record in records]
        except ValueError as error:
            reject(path, number, error, "task")
            continue
        ours = _CHOICES.values()
        yield number, [replace(row, extra={k: v for k, v in row.extra.items() if k not in ours}) for row in rows]


def _task(row: Utterance, record: dict[str, Any]) -> dict[str, Any]:
    """A labelled row has an annotation. A guess is a prediction, which is shown but is not exported as a label."""

    def results(intent: Any) -> list[dict[str, Any]]:
        spans = [{"start": s.start, "end": s.end, "text": row.value(s), "labels": [s.type]} for s in row.slots]
        chosen = [("intent", "choices", {"choices": str(intent).split(INTENT_SEPARATOR)})] if intent else []
        parts = [*chosen, *(("slots", "labels", span) for span in spans)]
        return [{"from_name": name, "to_name": "text", "type": kind, "value": value} for name, kind, value in parts]

    task: dict[str, Any] = {"data": {name: value for name, value in record.items() if name not in _CHOICES}}
    if row.intent:
        task["annotations"] = [{"result": results(row.intent)}]
    if row.extra.get(GUESS) or (row.slots and not row.intent):
        task["predictions"] = [{"model_version": _MODEL, "result": results(row.extra.get(GUESS))}]
    return task
