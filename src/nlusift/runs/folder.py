"""A job's folder: its record, and the files that the record vouches for."""

from pathlib import Path

from nlusift.atomic import atomic
from nlusift.attribution.attributed import ATTRIBUTIONS_FILE
from nlusift.attribution.word_scores import SCORES_FILE
from nlusift.errors import UserError
from nlusift.outputs import OutputFolder
from nlusift.runs.record import (
    COUNTS_FILE,
    HYDRA_FOLDER,
    MINED_FILE,
    PICKS_FILE,
    SANITIZED_FILE,
    VOCABULARY_FILE,
    Record,
)

_PAGE = "index.html"
_SETBACK = ".nlusift/setback.txt"
_OUTPUTS = (
    *(Record.FILE, COUNTS_FILE, _PAGE, "model", "predictions", HYDRA_FOLDER),
    *(ATTRIBUTIONS_FILE, SCORES_FILE, PICKS_FILE, VOCABULARY_FILE, SANITIZED_FILE, MINED_FILE),
)


class JobFolder(OutputFolder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "run", _OUTPUTS)

    def record(self) -> Record | None:
        try:
            return Record.read(self.path)
        except (FileNotFoundError, UserError):
            return None

    def result(self) -> Record | None:
        """The record, if it is a finished one."""
        record = self.record()
        return record if record and record.status == "finished" else None

    def holds_a_model(self) -> bool:
        return (self.path / "model").exists()

    def replace(self, record: Record, draft: Path) -> None:
        """Swap the last run's files for the draft's."""
        record.write(draft)
        self.commit(draft, seal=Record.FILE, unchecked=[_PAGE])
        (self.path / _SETBACK).unlink(missing_ok=True)

    def note_setback(self, cause: str) -> None:
        """Say why the folder holds an earlier result, and not that of the job which is planned for it."""
        with atomic(self.path / _SETBACK) as draft:
            draft.write_text(cause, encoding="utf-8")

    def setback(self) -> str | None:
        path = self.path / _SETBACK
        return path.read_text(encoding="utf-8") if path.exists() else None

    def forget_failure(self) -> None:
        (self.path / _SETBACK).unlink(missing_ok=True)
        if (record := self.record()) and record.status == "failed":
            (self.path / Record.FILE).unlink()
