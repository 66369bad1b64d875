"""Reading and writing users' files. A format is one module here with a `FORMAT`; see `base.Format`."""

from nlusift.data.formats.base import Format, skipping_bad_rows
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.delimited import read_csv, write_csv
from nlusift.data.formats.files import Files, expand, one_role_each
from nlusift.data.formats.reading import (
    read_located,
    read_synonyms,
    read_utterances,
    scan_table,
    scan_utterances,
    take_utterances,
)
from nlusift.data.formats.registry import format_of
from nlusift.data.formats.writing import check_writable, left_behind, write_utterances

__all__ = [
    "Columns",
    "Files",
    "Format",
    "check_writable",
    "expand",
    "format_of",
    "left_behind",
    "one_role_each",
    "read_csv",
    "read_located",
    "read_synonyms",
    "read_utterances",
    "scan_table",
    "scan_utterances",
    "skipping_bad_rows",
    "take_utterances",
    "write_csv",
    "write_utterances",
]
