import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from nlusift.atomic import atomic
from nlusift.data.formats import Columns, Files, check_writable, expand, read_utterances, write_utterances
from nlusift.data.formats.records import json_text, record_of
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models.checkpoint import load
from nlusift.models.rasa_parse import as_rasa
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import guard
from nlusift.settings import checked


@dataclass(frozen=True)
class Predicted:
    rows: list[Utterance]
    out: Path | None
    rasa: list[dict[str, Any]] | None = None

    @property
    def jsonl(self) -> str:
        return "\n".join(map(json_text, self.rasa or map(record_of, self.rows)))

    def __str__(self) -> str:
        if self.out is None:
            return self.jsonl
        outside = sum(row.extra.get("out_of_scope") is True for row in self.rows)
        return f"Wrote {len(self.rows):,} model-labelled rows to {self.out}; {outside:,} are out of scope."


@checked
def predict(
    *,
    checkpoint: Path,
    input: Files | None = None,
    text: str | list[str] | None = None,
    out: Path | None = None,
    shape: Literal["rows", "rasa"] = "rows",
    columns: Columns | None = None,
    runtime: RuntimeSettings | None = None,
) -> Predicted:
    """Label utterances with a trained model: a row out for each row in, with confidence, scope_score and out_of_scope.

    checkpoint=DIR      a run's folder, or a Hugging Face sequence classifier's
    input=FILES         utterances in any format, or plain text with one a line; without it, or as -, standard input
    text=TEXT           one utterance, in place of input=
    out=FILE            the model's labels take the place of the input's, and other fields pass through;
                        without it, JSON lines on standard output
    shape=rasa          JSON lines as Rasa's /model/parse gives them
    columns.text=NAME   where the text's column has an unusual name
    runtime.device=cpu  also .threads and .batch_tokens

    Example: nlusift predict checkpoint=outputs/base input=new.txt out=labelled.jsonl
             nlusift predict checkpoint=outputs/base text='wake me at seven'
    """
    if text is not None and input is not None:
        raise UserError("Give text= or input=, not both.")
    files = [] if input is None or str(input) == "-" else expand(input)
    if out:
        guard(out, inputs=[*files, checkpoint])
        check_writable(out)
        if shape == "rasa" and out.suffix != ".jsonl":
            raise UserError(f"shape=rasa writes JSON lines, so out={out} must end in .jsonl.")
    if text is not None:
        rows = [Utterance(each) for each in ([text] if isinstance(text, str) else text)]
    else:
        rows = read_utterances(files, columns or Columns(), labelled=False) if files else _piped(columns or Columns())

    model = load(checkpoint, runtime)
    guesses = model.predict([row.text for row in rows])
    labelled = [replace(guess, extra=_fields(row, guess)) for row, guess in zip(rows, guesses, strict=True)]
    result = Predicted(labelled, out, as_rasa(model, guesses) if shape == "rasa" else None)
    if out and shape == "rasa":
        with atomic(out) as draft:
            draft.write_text(result.jsonl + "\n", encoding="utf-8")
    elif out:
        write_utterances(labelled, out)
    return result


def _piped(columns: Columns) -> list[Utterance]:
    """Standard input, as plain text or JSON lines."""
    if sys.stdin is None or sys.stdin.isatty() or not (content := sys.stdin.buffer.read()):
        raise UserError("There is nothing to label. Give input=FILES or text=TEXT, or pipe lines in.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.jsonl" if content.lstrip().startswith(b'{"') else "input.txt")
        path.write_bytes(content)
        try:
            return read_utterances(path, columns, labelled=False)
        except UserError as error:
            raise UserError(str(error).replace(str(path), "Standard input")) from None


def _fields(row: Utterance, guess: Utterance) -> dict[str, object]:
    """The row's own fields and the model's. One of the row's that has a name of the model's is kept as `input_NAME`."""
    fields = dict(row.extra) | ({"input_domain": row.domain} if row.domain and not guess.domain else {})
    for name, value in guess.extra.items():
        while name in fields:
            fields[name], value, name = value, fields[name], f"input_{name}"
        fields[name] = value
    return fields
