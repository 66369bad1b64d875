"""Interaction logs, from the user's files and column names to one typed schema."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import polars as pl

from nlusift.atomic import atomic
from nlusift.data.formats import jsonl, scan_table, write_csv
from nlusift.data.formats.base import broken
from nlusift.data.formats.columns import USUAL_NAMES, listed, matching, only, plain_name
from nlusift.data.formats.records import PADDING
from nlusift.data.formats.registry import format_of
from nlusift.errors import UserError
from nlusift.feedback import cells
from nlusift.feedback.settings import LogColumns, LogSettings

SIGNALS = ("interrupted", "unhandled", "negative_feedback")
"""The flags by which a turn draws a complaint."""

WRITABLE = (".jsonl", ".csv", ".tsv", ".parquet")

_OTHER_NAMES = {
    "dialogue_id": ("dialog_id", "dialogue", "session_id", "conversation_id"),
    "time": ("timestamp", "datetime"),
    "turn": ("turn_index", "turn_number"),
    "text": ("asr_text", "transcript", *USUAL_NAMES["text"]),
    "intent": ("nlu_intent", *USUAL_NAMES["intent"]),
    "domain": ("nlu_domain", *USUAL_NAMES["domain"]),
    "slots": ("nlu_slots", *USUAL_NAMES["slots"]),
    "interrupted": ("barge_in",),
    "arm": ("variant",),
}
_LINE = "__line__"


def read_logs(paths: Iterable[Path], settings: LogSettings, needed: Collection[str]) -> Iterator[pl.DataFrame]:
    """The turns of all files, in batches. They must have a dialogue id, a time, a text and the `needed` roles."""
    needed = ("dialogue_id", "time", "text", *needed)
    found_anywhere: set[str] = set()
    names: dict[str, None] = {}
    for path in paths:
        for raw in scan_table(path, number=_LINE):
            batch = _Batch(_flat(raw), path, settings)
            # A JSON line may leave out a flag that is false, so JSONL is held to its flags only at the end.
            _require(batch.found, batch.names, needed, settings.columns, path, sparse=format_of(path) is jsonl.FORMAT)
            found_anywhere.update(batch.found)
            names |= dict.fromkeys(batch.names)
            yield batch.typed(needed)
    if names:
        _require(found_anywhere, names, needed, settings.columns, "The logs", sparse=False)


def write_log(frame: pl.DataFrame, path: Path) -> None:
    """Write turns in the format that the suffix names, which is one of `WRITABLE`."""
    if path.suffix in (".csv", ".tsv"):
        write_csv(frame.with_columns(_json(frame["slots"])), path)
        return
    with atomic(path) as draft:
        (frame.write_parquet if path.suffix == ".parquet" else frame.write_ndjson)(draft)


class _Batch:
    def __init__(self, frame: pl.DataFrame, path: Path, settings: LogSettings) -> None:
        self._frame, self._path, self._settings = frame, path, settings
        self.names = [name for name in frame.columns if name != _LINE]
        self.found = {role: name for role in LogColumns.model_fields if (name := self._find(role))}

    def typed(self, needed: Collection[str]) -> pl.DataFrame:
        time_advice = "Write it like 2024-03-01T09:30:05, or give its pattern: time_format='%d/%m/%y %H:%M:%S'."
        signals = [self._parsed(role, cells.flags, "Write true or false.").fill_null(False) for role in SIGNALS]
        confidence_advice = "Write a number from 0 to 1, or a percentage with its % sign."
        turns = pl.DataFrame(
            {
                **{role: self._label(role) for role in ("dialogue_id", "intent", "domain", "arm")},
                "time": self._parsed("time", self._seconds, time_advice),
                "turn": self._parsed("turn", cells.numbers, "Write the turn's number."),
                "text": self._column("text").fill_null(""),
                "asr_confidence": self._parsed("asr_confidence", cells.confidences, confidence_advice),
                "slots": self._column("slots"),
                "complaint": signals[0] | signals[1] | signals[2],
                "line": self._frame[_LINE].cast(pl.Int64),
            }
        )
        for role in (role for role in ("dialogue_id", "time", "arm") if role in needed):
            self._refuse(turns[role].is_null(), role, "is empty. Every turn needs one.")
        return turns.with_columns(file=pl.lit(str(self._path)))

    def _find(self, role: str) -> str | None:
        ranks = [_OTHER_NAMES.get(role, ())]
        return only(role, matching(role, self.names, dict(self._settings.columns), ranks), self._path)

    def _column(self, role: str) -> pl.Series:
        if role not in self.found:
            return pl.repeat(None, len(self._frame), dtype=pl.String, eager=True)
        column = self._frame[self.found[role]]
        if not column.dtype.is_nested():
            return column.cast(pl.String)
        if role != "slots":
            raise UserError(f"{self._path}: {column.name} holds lists, but the {role} is one value a turn.")
        return _json(column)

    def _label(self, role: str) -> pl.Series:
        return self._column(role).str.strip_chars(PADDING).replace("", None)

    def _parsed(self, role: str, parse: Callable[[pl.Series], pl.Series], advice: str) -> pl.Series:
        text = cells.as_text(self._column(role))
        values = parse(text)
        self._refuse(values.is_null() & text.is_not_null(), role, f"cannot be read. {advice}")
        return values

    def _seconds(self, text: pl.Series) -> pl.Series:
        try:
            # The pattern is for text. A Parquet file beside the CSV files may hold real times.
            typed = self._frame[self.found["time"]].dtype.is_temporal()
            return cells.seconds(text, None if typed else self._settings.time_format)
        except cells.AmbiguousTimes as error:
            raise self._fault(error.which, "time", f"{error}.") from None

    def _refuse(self, wrong: pl.Series, role: str, problem: str) -> None:
        if wrong.any():
            raise self._fault(wrong, role, problem)

    def _fault(self, wrong: pl.Series, role: str, problem: str) -> UserError:
        index = wrong.arg_true()[0]
        value = self._column(role)[index]
        cause = " ".join([self.found[role], *([repr(value[:60])] if value else []), problem])
        return broken(self._path, self._frame[_LINE][index], cause, format_of(self._path).unit)


def _require(
    found: Collection[str],
    names: Collection[str],
    needed: Collection[str],
    columns: LogColumns,
    place: Path | str,
    *,
    sparse: bool,
) -> None:
    given = {role: name for role, name in columns if name}
    roles = [role for role in needed if not sparse or role not in ("intent", "asr_confidence")]
    for role in (role for role in (*roles, *(() if sparse else given)) if role not in found):
        way_out = ", or give min_confidence=0 if there is none" if role == "asr_confidence" else ""
        raise UserError(
            f"{place}: no column {given.get(role, role)} among {listed(names)}. "
            f"Name the right one with columns.{role}=NAME{way_out}."
        )
    if not sparse and not set(SIGNALS).intersection(found):
        raise UserError(
            f"{place}: no column says which turns drew a complaint; there are {listed(names)}. "
            f"Name one or more: {', '.join(f'columns.{role}=NAME' for role in SIGNALS)}."
        )


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Nested objects as columns with dotted names, such as `nlu.intent`."""
    while nested := [
        name
        for name, kind in frame.schema.items()
        if isinstance(kind, pl.Struct) and plain_name(name.rpartition(".")[2]) not in USUAL_NAMES["slots"]
    ]:
        frame = frame.unnest(nested, separator=".")
    return frame


def _json(column: pl.Series) -> pl.Series:
    wrapped = column.alias("v").to_frame().to_struct(column.name).struct.json_encode()
    return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)
