from pathlib import Path

from nlusift.data.formats import Columns, Files, check_writable, expand, left_behind, read_utterances, write_utterances
from nlusift.data.formats.base import collecting_notes
from nlusift.data.formats.writing import warned
from nlusift.errors import UserError
from nlusift.outputs import guard
from nlusift.settings import checked


class Conversion:
    def __init__(self, out: Path, rows: int, losses: list[str]) -> None:
        self.out = out
        self.rows = rows
        self.losses = losses
        """A sentence for each kind of thing that is in the input and not in the output."""

    def __str__(self) -> str:
        lost = " Not everything could be kept; the warnings say what." if self.losses else ""
        return f"Wrote {self.rows:,} utterance{'' if self.rows == 1 else 's'} to {self.out}.{lost}"


@checked
def convert(*, input: Files, out: Path, columns: Columns | None = None) -> Conversion:
    """Convert utterances from one format to another, and say what the new one cannot hold.

    input=FILES         a file, folder, zip, pattern or list: JSONL, CSV, TSV, Parquet, xlsx, JSON, CoNLL, fastText,
                        text, seq.in, hf:OWNER/NAME[:SPLIT], or what Rasa, Dialogflow, Lex, CLU, LUIS, Watson, Alexa,
                        Snips, Label Studio or doccano exports
    out=FILE            .jsonl, .json, .csv, .tsv, .xlsx, .parquet, .yml or .conll, with .gz if you like; tasks to
                        label, as .labelstudio.json or .doccano.jsonl; no suffix makes a seq.in folder
    columns.text=NAME   for a column without a usual name; also columns.intent=, .domain=, .slots= and .sheet=
    columns.language=de another language of an assistant than its default, or all

    Example: nlusift convert input=data/nlu.yml out=train.csv
    """
    paths = expand(input)
    guard(out, inputs=paths)
    check_writable(out)
    with collecting_notes() as notes:
        rows = read_utterances(paths, columns or Columns(), labelled=False)
    warned(notes)
    if not rows:
        raise UserError(f"{', '.join(map(str, paths))}: no utterances in it. Nothing was written.")
    return Conversion(out, len(rows), notes + write_utterances(rows, out, typed=True) + left_behind(paths))
