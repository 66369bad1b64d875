"""A folder of `seq.in`, `seq.out` and `label`, with a line an utterance in each, as ATIS and Snips are shared."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nlusift.data.formats.annotations import cut_at_slots, tagged_slots, word_spans
from nlusift.data.formats.base import Format, Located, broken, reject
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.records import label_of
from nlusift.data.formats.streams import lines, one_line
from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance

TEXTS, TAGS, INTENTS = FILES = ("seq.in", "seq.out", "label")


class SeqFolder(Format):
    name = "a seq.in folder"

    def claims(self, path: Path) -> bool:
        return (path / TEXTS).is_file()

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        names = [name for name in FILES if (path / name).is_file()]
        for number, parts in enumerate(itertools.zip_longest(*(lines(path / name) for name in names)), 1):
            if not any(part and part.strip() for part in parts):
                continue
            if None in parts:
                cause = "the file ends before the folder's other files do. Each needs a line for every utterance."
                raise broken(path / names[parts.index(None)], number, cause)
            line = dict(zip(names, parts, strict=True))
            text = line[TEXTS]
            try:
                slots = tagged_slots(line[TAGS].split(), word_spans(text), text) if TAGS in line else ()
            except ValueError as error:
                reject(path / TAGS, number, error)
                continue
            yield (
                number,
                Utterance(text, label_of(line.get(INTENTS, "")), slots=slots, no_slots=TAGS in line and not slots),
            )

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        path.mkdir()
        written = [lines_of(row) for row in rows]
        for index, name in enumerate(FILES):
            (path / name).write_text("".join(parts[index] + "\n" for parts in written), encoding="utf-8", newline="")


FORMAT = SeqFolder()


def lines_of(row: Utterance) -> tuple[str, str, str]:
    """A slot that starts or ends inside a word needs a space there; any other text stays as it is."""
    words = word_spans(row.text)
    spans = cut_at_slots(words, row)
    text = row.text if spans == words else " ".join(row.text[start:end] for start, end in spans)
    tags = " ".join(re.sub(r"\s", "_", tag) for tag in tags_of(row.slots, spans))
    return one_line(text), tags, one_line(row.intent or "")
