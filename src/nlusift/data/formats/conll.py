"""A token and its tag a line: CoNLL, xSID with its `# text =` comments, or with the intent on a line of its own."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlusift.data.formats.annotations import aligned, cut_at_slots, is_tag, parse_json, split_tag, tagged_slots
from nlusift.data.formats.base import Format, Located, reject
from nlusift.data.formats.columns import USUAL, Columns, candidates
from nlusift.data.formats.marks import with_fields
from nlusift.data.formats.records import TOKEN_COLUMNS, json_text, label_of
from nlusift.data.formats.streams import VAGUE_SUFFIXES, first_lines, lines, one_line, suffix
from nlusift.data.tags import OUTSIDE, tags_of
from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans

_COMMENT = re.compile(r"#\s*([\w.-]+)\s*[=:]\s?(.*)")
_OURS = ("text", "intent", "domain", "slots", "fields")
"""The tags rule: xSID's `slots` is an older annotation. `fields` is a JSON object of the fields that pass through."""
_SURELY_COMMENT = re.compile(rf"(?i)# +[\w.-]+ *[=:]|#\s*({'|'.join(_OURS)})\s*[=:]")
_XSID_LINE = re.compile(r"([0-9]{1,6})\t[^\t]+\t[^\t]+\t(?:O|[BI]-[^\t]+)")
_LABEL_STUDIO = " -X- _ "
"""What stands between a token and its tag in Label Studio's export, where a tag may have spaces in it."""
_SAMPLE = 2000
"""Utterances from which a file's columns are told."""

Block = list[tuple[int, str]]
"""The numbered lines of one utterance."""


class Conll(Format):
    name = "CoNLL"
    suffixes = (".conll", ".bio", ".iob", ".iob2", ".bmes", ".bioes")

    def claims(self, path: Path) -> bool:
        if suffix(path) not in (*VAGUE_SUFFIXES, ".tsv"):
            return False
        blocks = list(_blocks(first_lines(path)))
        rows = [cells for block in blocks for cells in _rows(block)]
        wide = [cells for cells in rows if len(cells) > 1]
        if len(rows) - len(wide) > 2 * len(blocks) or (len(blocks) == 1 and len(rows) > 200):
            return False
        if wide and set(candidates("text", wide[0], USUAL)) - set(TOKEN_COLUMNS) and not any(map(is_tag, wide[0])):
            return False  # a table's header
        # Sentences may end in "O" or "B-52" too, but they are not all of one length.
        width = _commonest(map(len, wide))
        for tags in ([cells[side] for cells in wide if len(cells) == width] for side in (-1, 0)):
            sure = sum(tag == OUTSIDE or bool(re.match(r"[BIESM]-|.+-[BI]$", tag)) for tag in tags)
            if 5 * len(tags) > 4 * len(wide) and (5 * sure > 4 * len(tags) or 3 * tags.count(OUTSIDE) > len(tags)):
                return OUTSIDE in tags or any(tag.startswith(("B-", "I-")) for tag in tags)
        return False

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        layout = _layout(list(itertools.filterfalse(_has_text, itertools.islice(_blocks(lines(path)), _SAMPLE))))
        for block in _blocks(lines(path)):
            # A text vouches for its own tokens, so such an utterance needs no help from the rest of the file.
            if row := (_own_layout(block) if _has_text(block) else layout).utterance(block, path):
                yield block[0][0], row

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        path.write_text("".join(map(_written, with_fields(rows, implied=True))), encoding="utf-8", newline="")


FORMAT = Conll()


@dataclass(frozen=True)
class _Layout:
    """What a whole file tells of its lines, since one line cannot: `4 -X- _ O` has no index, and `# O` is a token."""

    width: int
    token: int
    tag: int
    bare_types: bool
    """Whether tags are the slots' types alone, as in the IO scheme."""
    intent_lines: bool

    def utterance(self, block: Block, path: Path) -> Utterance | None:
        comments: dict[str, Any] = {}
        tokens, tags = [], []
        try:
            for number, line in block:  # noqa: B007 (an error names it)
                cells = _cells(line)
                if line[0] in "#-" and self._is_comment(line, cells):
                    _note_comment(line, comments)
                elif _is_blank_token(line, cells):
                    continue
                elif len(cells) > 1:
                    token, tag = self._token_and_tag(line, cells)
                    tokens.append(token)
                    tags.append(tag)
                elif self.intent_lines and "intent" not in comments and line in (block[0][1], block[-1][1]):
                    comments["intent"] = line
                else:
                    raise ValueError(f'"{line[:40]}" has no tag. Each line needs a token and then its tag.')
            if not tokens and "text" not in comments:
                return None
            number = block[0][0]
            text = comments.get("text", " ".join(tokens))
            slots = tagged_slots(tags, aligned(tokens, text), text) if tokens else ()
            fields = parse_json(comments.get("fields", "{}"), "# fields")
            if not isinstance(fields, dict):
                raise ValueError("# fields is not a JSON object. Make it one, or rename the comment.")
        except ValueError as error:
            reject(path, number, error)
            return None
        if comments.get("slots", "").strip():
            comments["slots_comment"] = comments["slots"]
        intent, domain = (label_of(comments.get(name, "")) for name in ("intent", "domain"))
        extra = {name: value for name, value in comments.items() if name not in _OURS} | fields
        return Utterance(text, intent, domain, slots, extra, no_slots=bool(tokens) and not slots)

    def _is_comment(self, line: str, cells: list[str]) -> bool:
        if line.startswith("#") and len(cells) == self.width and not _SURELY_COMMENT.match(line):
            return self.token > 0 or not (is_tag(cells[self.tag]) or self.bare_types)
        return line.startswith(("#", "-DOCSTART-"))

    def _token_and_tag(self, line: str, cells: list[str]) -> tuple[str, str]:
        if (surplus := len(cells) - self.width) > 0 and "\t" not in line:  # a token with spaces in it
            end = self.token + surplus + 1
            cells = [*cells[: self.token], " ".join(cells[self.token : end]), *cells[end:]]
        if len(cells) < max(self.token + 1, -self.tag) or self.token == self.tag % len(cells):
            raise ValueError(f'"{line[:40]}" has fewer columns than the other lines. Each needs a token and its tag.')
        tag = f"I-{cells[self.tag]}" if self.bare_types and cells[self.tag] != OUTSIDE else cells[self.tag]
        split_tag(tag)
        return cells[self.token], tag


def _layout(blocks: list[Block]) -> _Layout:
    data = [_rows(block) for block in blocks]
    wide = [rows for block in data if (rows := [cells for cells in block if len(cells) > 1])]
    width = _commonest(len(cells) for rows in wide for cells in rows)
    full = [cells for rows in wide for cells in rows if len(cells) == width]
    places = [*range(-1, -width, -1), 0]
    tag = next((at for at in places if 2 * sum(is_tag(cells[at]) for cells in full) > len(full)), -1)
    counted = sum(_counts([cells[0] for cells in rows]) for rows in wide)
    numbered = width > 2 and all(cells[0][:1].isdecimal() for cells in full) and 2 * counted > len(wide)
    kinds = {cells[tag] for rows in wide for cells in rows if len(cells) >= width}
    bare = OUTSIDE in kinds and not any(is_tag(kind) or kind in "BIo" for kind in kinds - {OUTSIDE})
    lone = sum(any(len(cells) == 1 and cells != [OUTSIDE] for cells in (rows[0], rows[-1])) for rows in data if rows)
    return _Layout(width, int(numbered or tag == 0), tag, bare, 2 * lone > len(wide))


def _own_layout(block: Block) -> _Layout:
    tokens = [line for _, line in block if not line.startswith("#")]
    if (
        all((match := _XSID_LINE.fullmatch(line)) and int(match[1]) == at for at, line in enumerate(tokens, 1))
        and len(tokens) > 1
    ):
        return _Layout(width=4, token=1, tag=-1, bare_types=False, intent_lines=False)
    return _layout([block])


def _has_text(block: Block) -> bool:
    return any(line.startswith("#") and re.match(r"(?i)#\s*text\s*[=:]", line) for _, line in block)


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(first + index) for index in range(len(cells))] for first in (0, 1))


def _commonest(widths: Iterable[int]) -> int:
    found = sorted(widths)
    return max(sorted(set(found)), key=found.count, default=2)


def _blocks(all_lines: Iterable[str]) -> Iterator[Block]:
    for filled, group in itertools.groupby(enumerate(all_lines, 1), key=lambda line: bool(line[1].strip())):
        if filled:
            yield list(group)


def _rows(block: Block) -> list[list[str]]:
    """The cells of the lines that are surely not comments."""
    return [_cells(line) for _, line in block if not line.startswith(("#", "-DOCSTART-"))]


def _cells(line: str) -> list[str]:
    line = line.strip(" \t")
    if " " not in line:
        return line.split("\t")
    if _LABEL_STUDIO in line:
        token, _, tag = line.partition(_LABEL_STUDIO)
        return [token, *_LABEL_STUDIO.split(), tag]
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else [c for c in line.split(" ") if c]


def _is_blank_token(line: str, cells: list[str]) -> bool:
    """Files with a character a line give a space a line too."""
    return line[0].isspace() and is_tag(cells[-1]) and not "".join(cells[:-1]).strip()


def _note_comment(line: str, comments: dict[str, Any]) -> None:
    if comment := _COMMENT.fullmatch(line):
        key = comment[1].lower() if comment[1].lower() in _OURS else comment[1]
        if key in comments and key in _OURS:
            raise ValueError(f"a second {key} for one utterance. Put a blank line between utterances.")
        comments[key] = comment[2]


def _written(row: Utterance) -> str:
    labels = {"intent": row.intent, "domain": row.domain, "fields": row.extra and json_text(dict(row.extra))}
    comments = {"text": row.text} | {name: value for name, value in labels.items() if value}
    spans = [(start, end) for start, end in cut_at_slots(token_spans(row.text), row) if row.text[start:end].strip()]
    cells = zip((row.text[start:end] for start, end in spans), tags_of(row.slots, spans), strict=True)
    intent = " ".join((row.intent or "_").split())
    written = [f"# {name} = {value}" for name, value in comments.items()]
    written += [f"{number}\t{token}\t{intent}\t{tag}" for number, (token, tag) in enumerate(cells, 1)]
    return "".join(one_line(line) + "\n" for line in written) + "\n"
