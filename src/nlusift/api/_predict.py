from dataclasses import dataclass, replace
from pathlib import Path

from nlusift.data.formats import Columns, Files, check_writable, expand, read_utterances, write_utterances
from nlusift.data.utterance import Utterance
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import guard
from nlusift.settings import checked


@dataclass(frozen=True)
class Predicted:
    rows: list[Utterance]
    out: Path

    def __str__(self) -> str:
        return f"Wrote {len(self.rows):,} model-labelled rows to {self.out}"


@checked
def predict(
    *, checkpoint: Path, input: Files, out: Path, columns: Columns | None = None, runtime: RuntimeSettings | None = None
) -> Predicted:
    """Label utterances with a trained model: a row out for each row in, with its confidence.

    checkpoint=DIR      a run's folder, or a Hugging Face sequence classifier's
    input=FILES         utterances in any format, or plain text with one a line
    out=FILE            the model's labels take the place of the input's; other fields pass through
    columns.text=NAME   where the text's column has an unusual name
    runtime.device=cpu  also .threads

    Example: nlusift predict checkpoint=outputs/base input=new.txt out=labelled.jsonl
    """
    files = expand(input)
    guard(out, inputs=[*files, checkpoint])
    check_writable(out)
    rows = read_utterances(files, columns or Columns(), labelled=False)

    from nlusift.models.checkpoint import load

    guesses = load(checkpoint, runtime).predict([row.text for row in rows])
    labelled = [replace(guess, extra=_fields(row, guess)) for row, guess in zip(rows, guesses, strict=True)]
    write_utterances(labelled, out)
    return Predicted(labelled, out)


def _fields(row: Utterance, guess: Utterance) -> dict[str, object]:
    """The row's own fields and the model's. One of the row's that has a name of the model's is kept as `input_NAME`."""
    fields = dict(row.extra)
    for name, value in guess.extra.items():
        while name in fields:
            fields[name], value, name = value, fields[name], f"input_{name}"
        fields[name] = value
    return fields
