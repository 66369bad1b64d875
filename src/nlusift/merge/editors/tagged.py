"""The formats with a tag a token: CoNLL, and a seq.in folder."""

import re
import shutil
from pathlib import Path

from nlusift.data.formats import Columns, seq
from nlusift.data.formats.annotations import cut_at_slots
from nlusift.data.formats.streams import one_line
from nlusift.data.formats.text_file import TextFile
from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans
from nlusift.merge.editors.edits import Edits

_COMMENT = re.compile(r"(#\s*([\w.-]+)\s*[=:]\s?)(.*)")
_PLAIN_BLOCK = ["# text = a", "# intent = b", "1\ta\tb\tO"]


def edit_seq_folder(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    shutil.copytree(source, out)
    for index, name in enumerate(seq.FILES):
        if (source / name).is_file():
            _edit_seq_file(TextFile(source / name), out / name, edits, index)


def _edit_seq_file(file: TextFile, out: Path, edits: Edits, index: int) -> None:
    def written(row: Utterance, position: int | None) -> str:
        line = seq.lines_of(row)[index]
        if position is not None and line == seq.lines_of(edits.rows[position][1])[index]:
            line = file.lines[edits.rows[position][0] - 1].rstrip("\r\n")
        return file.ended([line])

    edits.write_lines(file, out, lambda start: start + 1, written)


def edit_conll(source: Path, out: Path, edits: Edits, columns: Columns) -> None:
    """A row's lines take in the blank line after it, so one is lent to a file that ends without."""
    file = TextFile(source)
    if file.lines and file.lines[-1].strip() and edits.added_after().get(len(edits.rows) - 1):
        file.lines[-1:] = [file.lines[-1].rstrip("\r\n") + file.newline, file.newline]
        file.text = "".join(file.lines)

    def end_of(start: int) -> int:
        return next((at + 1 for at in range(start, len(file.lines)) if not file.lines[at].strip()), len(file.lines))

    def block(position: int) -> list[str]:
        start = edits.rows[position][0] - 1
        return [line.rstrip("\r\n") for line in file.lines[start : end_of(start)] if line.strip()]

    def written(row: Utterance, position: int | None) -> str:
        if not edits.rows:
            return file.ended([*_block_like(_PLAIN_BLOCK, Utterance("a", "b"), row, own=False), ""])
        like = position or 0
        lines = _block_like(block(like), edits.rows[like][1], row, own=position is not None)
        is_last = position is not None and file.lines[end_of(edits.rows[position][0] - 1) - 1].strip()
        return file.ended(lines if is_last else [*lines, ""])

    edits.write_lines(file, out, end_of, written)


def _block_like(lines: list[str], sample: Utterance, row: Utterance, *, own: bool) -> list[str]:
    """A row with the comments and columns of a sample's lines. If they are its `own`, what has not changed stays."""
    if len(lines) > 1 and sample.intent and lines[-1].strip() == sample.intent:  # the intent on a line of its own
        return [*_block_like(lines[:-1], sample, row, own=own), row.intent or ""]
    values = {"text": row.text, "intent": row.intent, "domain": row.domain}
    retagged = not own or (row.text, row.slots) != (sample.text, sample.slots)
    comments, tokens = [], []
    for line in lines:
        if not (comment := _COMMENT.fullmatch(line)):
            tokens.append(line)
        elif value := values.get(comment[2].lower()):
            comments.append(comment[1] + one_line(value))
        elif own and not (retagged and comment[2] == "slots"):
            comments.append(line)
    if not tokens:
        raise ValueError("its first row has no tokens.")
    separator = "\t" if "\t" in tokens[0] else " "
    grid = [line.split(separator) for line in tokens]
    numbered = len(grid[0]) > 2 and grid[0][0].isdecimal()
    between = range(1 + numbered, len(grid[0]) - 1)
    intent_columns = {index for index in between if grid[0][index] == sample.intent}
    if retagged:
        spans = [span for span in cut_at_slots(token_spans(row.text), row) if row.text[slice(*span)].strip()]
        pairs = enumerate(zip(spans, tags_of(row.slots, spans), strict=True), int(grid[0][0]) if numbered else 0)
        grid = [
            [*([str(number)] if numbered else []), row.text[start:end], *("_" for _ in between), tag]
            for number, ((start, end), tag) in pairs
        ]
    intent = re.sub(r"\s", " " if separator == "\t" else "_", row.intent or "_")
    cells = ([intent if index in intent_columns else cell for index, cell in enumerate(line)] for line in grid)
    return [*comments, *map(separator.join, cells)]
