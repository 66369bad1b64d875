"""For each format, a way to change some of a file's rows and keep the rest of it as it is."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from nlusift.data.formats import Columns, conll, delimited, documents, format_of, jsonl, parquet, rasa, seq, xlsx
from nlusift.errors import UserError
from nlusift.merge.editors.binary import edit_parquet, edit_workbook
from nlusift.merge.editors.edits import Edits
from nlusift.merge.editors.json_files import edit_json, edit_json_lines
from nlusift.merge.editors.rasa_yaml import edit_rasa
from nlusift.merge.editors.tables import edit_delimited
from nlusift.merge.editors.tagged import edit_conll, edit_seq_folder


class Editor(NamedTuple):
    edit: Callable[[Path, Path, Edits, Columns], None]
    """Write the source, edited, to a new path. Raises `ValueError` for a row that the format cannot hold."""
    by_intent: bool = False
    """Whether a row's place in the files gives its intent, so that a new intent means a move."""


_EDITORS = {
    rasa.FORMAT: Editor(edit_rasa, by_intent=True),
    delimited.FORMAT: Editor(edit_delimited),
    jsonl.FORMAT: Editor(edit_json_lines),
    documents.FORMAT: Editor(edit_json),
    conll.FORMAT: Editor(edit_conll),
    seq.FORMAT: Editor(edit_seq_folder),
    parquet.FORMAT: Editor(edit_parquet),
    xlsx.FORMAT: Editor(edit_workbook),
}


def editor_of(path: Path) -> Editor:
    found = format_of(path)
    if found.amendable:
        return Editor(_amend, by_intent=True)
    if found not in _EDITORS:
        raise UserError(
            f"{path}: merge cannot edit its format ({found.name}). Give out= a name such as train.jsonl or nlu.yml, "
            "to have all the rows in that format. Nothing was written."
        )
    return _EDITORS[found]


def _amend(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    added, removed = [*edits.changed.values(), *edits.added], edits.removed | edits.changed.keys()
    format_of(source).amend(source, out, added, removed, columns)
