"""Reading and writing users' files. A format is one module here with a `FORMAT`; see `base.Format`."""

from nlusift.data.formats.columns import Columns
from nlusift.data.formats.delimited import read_csv, write_csv
from nlusift.data.formats.files import Files, expand
from nlusift.data.formats.reading import read_located, read_utterances, scan_table, scan_utterances, take_utterances
from nlusift.data.formats.writing import check_writable, left_behind, write_utterances

__all__ = [
    "Columns",
    "Files",
    "check_writable",
    "expand",
    "left_behind",
    "read_csv",
    "read_located",
    "read_utterances",
    "scan_table",
    "scan_utterances",
    "take_utterances",
    "write_csv",
    "write_utterances",
]
