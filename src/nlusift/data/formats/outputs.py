"""Recognising what nlusift's own commands wrote, so that a folder or a pattern never feeds it back as data."""

import re
from pathlib import Path

from nlusift.outputs import listed_files

_RUN = (
    *("result.json", "counts.parquet", "model", "predictions", "attributions.jsonl", "word_scores.csv"),
    *("picks.jsonl", "vocabulary.csv", "sanitized.jsonl", "mined.jsonl"),
)
_OUTPUTS_BY_SIGN = {
    ("result.json", "counts.parquet"): _RUN,
    ("result.json", "predictions", "index.html"): _RUN,
    (".nlusift",): _RUN,
    ("sweep.json",): ("sweep.json", "summary.csv"),
    ("report.html", "summary.csv"): ("summary.csv",),
    ("attributions.jsonl", "word_scores.csv"): ("attributions.jsonl", "word_scores.csv"),
    ("index.html", "rows.csv"): ("rows.csv",),
}
"""A folder that has all of a key's names has those outputs. A user's files may stand beside them."""

_WHOLE_FOLDER = re.compile(r"\w+-[0-9a-f]{24}|(offline-)?run-\d{8}_\d{6}-[\w-]+|\.nlusift")
"""A stage of the store, a W&B run, or a job's draft."""


class OwnOutputs:
    """`path in OwnOutputs()` says whether a command wrote it. Each folder is looked at once."""

    def __init__(self) -> None:
        self._outputs: dict[Path, set[Path]] = {}

    def __contains__(self, path: object) -> bool:
        path = Path(str(path)).resolve()
        return any(part in self._within(part.parent) or _is_whole(part) for part in (path, *path.parents[:-1]))

    def _within(self, folder: Path) -> set[Path]:
        if folder not in self._outputs:
            signed = (names for sign, names in _OUTPUTS_BY_SIGN.items() if all((folder / s).exists() for s in sign))
            self._outputs[folder] = {folder / name for names in (*signed, listed_files(folder)) for name in names}
        return self._outputs[folder]


def is_from_predict(path: Path) -> bool:
    """Whether a table or a file of JSON lines starts with the fields that `predict` adds."""
    if path.suffix not in (".jsonl", ".csv", ".tsv") or not path.is_file():
        return False
    with path.open("rb") as stream:
        return bool(re.search(rb"\bscope_score\b.*\bout_of_scope\b", stream.readline(1 << 16)))


def _is_whole(folder: Path) -> bool:
    if folder.name == "wandb":
        return any(_WHOLE_FOLDER.fullmatch(child.name) for child in folder.glob("*run-*"))
    return bool(_WHOLE_FOLDER.fullmatch(folder.name)) and folder.is_dir()
