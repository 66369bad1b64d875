"""A job's folder: its record, and the files that the record vouches for."""

from pathlib import Path

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE
from nlusift.attribution.word_scores import SCORES_FILE
from nlusift.errors import UserError
from nlusift.outputs import OutputFolder
from nlusift.runs.record import COUNTS_FILE, MINED_FILE, PICKS_FILE, SANITIZED_FILE, VOCABULARY_FILE, Record

_PAGE = "index.html"
_OUTPUTS = (
    *(Record.FILE, COUNTS_FILE, _PAGE, "model", "predictions"),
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

    def replace(self, record: Record, draft: Path) -> None:
        """Swap the last run's files for the draft's."""
        record.write(draft)
        self.commit(draft, seal=Record.FILE, unchecked=[_PAGE])

    def forget_record(self) -> None:
        (self.path / Record.FILE).unlink(missing_ok=True)
