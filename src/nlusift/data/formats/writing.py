"""Utterances to a file of any format, with an account of what the format could not hold."""

import gzip
import logging
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from nlusift.atomic import atomic
from nlusift.data.formats import seq
from nlusift.data.formats.base import Choices, Format, collecting_notes
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.losses import losses
from nlusift.data.formats.marks import settled
from nlusift.data.formats.registry import format_of, formats, named_format
from nlusift.data.formats.streams import MAX_LINE, LongLineError, suffix
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

logger = logging.getLogger(__name__)

TRAINING_FORMATS = ("Rasa YAML", "CoNLL", "a seq.in folder")
"""These go straight into a training set, so a pick's reasons and its log's other columns stay out of them."""


def check_writable(path: Path) -> Format:
    """The format that `path` would be written in. Call it before long work, to refuse a wrong name early."""
    writable = [each for each in formats() if each.writable]
    if (found := named_format(path, writable)) and suffix(path) != ".xlsm":
        return found
    if path.suffix and not path.is_dir():
        endings = ", ".join(sorted({each.suffixes[0] for each in writable if each.suffixes} | {".tsv"}))
        raise UserError(f"Cannot write {path}. End its name in {endings}, or in nothing for a seq.in folder.")
    if path.is_file() or (path.is_dir() and any(child.name not in seq.FILES for child in path.iterdir())):
        raise UserError(f"{path} exists, and a seq.in folder would replace it. Give a new folder's or a file's name.")
    return seq.FORMAT


def write_utterances(
    rows: Iterable[Utterance], path: Path, *, typed: bool = False, choices: Choices | None = None
) -> list[str]:
    """Write the rows in the format that the suffix names, whole or not at all; no suffix makes a seq.in folder.

    Returns a sentence for each kind of thing that the format could not hold, and logs them as warnings. They are found
    by reading the file back, so they are true of any format. If `typed`, a number or list kept as text counts too.
    `choices` are offered to whoever labels the file: as a drop-down in a workbook, and in Label Studio's tasks.
    """
    rows = list(rows)
    found = check_writable(path)
    written = list(map(_without_pick_fields, rows)) if found.name in TRAINING_FORMATS else rows
    with atomic(path.resolve() if found is seq.FORMAT else path) as draft:
        loose = draft.with_suffix("") if suffix(path) and path.suffix.lower() == ".gz" else draft
        try:
            found.write_for_labelling(written, loose, choices or {})
            with collecting_notes():
                back = [settled(row, marks_slots=False) for _, row in found.read(loose, Columns())]
            lost = losses([settled(row, marks_slots=False) for row in rows], back, typed=typed)
        except LongLineError:  # A text within the limit can pass it once it has slots, and is written all the same.
            lost = [f"a line is longer than the {MAX_LINE:,} characters that nlusift reads. Parquet has no lines."]
        except (ValueError, UserError) as error:
            cause = str(error).replace(str(loose), str(path))
            raise UserError(f"{path}: {found.name} cannot hold these rows: {cause} Nothing was written.") from None
        if loose != draft:
            with loose.open("rb") as source, gzip.GzipFile(draft, "wb", mtime=0) as packed:
                shutil.copyfileobj(source, packed)
    return warned([f"{path}: {loss}" for loss in lost])


def _without_pick_fields(row: Utterance) -> Utterance:
    return replace(row, extra={}) if "pick_rank" in row.extra else row


def left_behind(paths: Iterable[Path]) -> list[str]:
    """A sentence, logged as a warning too, for each file that holds more than the utterances read from it."""
    unread = {path: ", ".join(format_of(path).unread(path)) for path in paths}
    return warned([f"{path}: not utterances, and so left out: {parts}." for path, parts in unread.items() if parts])


def warned(sentences: list[str]) -> list[str]:
    for sentence in sentences:
        logger.warning(sentence)
    return sentences
