"""CoNLL: a token and its tag a line, with `# text =` and `# intent =` comments above each utterance, as in xSID."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nlusift.data.formats.annotations import aligned, check_tag, cut_at_slots, parse_json, tagged_slots
from nlusift.data.formats.base import Format, Located, broken
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.marks import with_fields
from nlusift.data.formats.records import json_text, label_of
from nlusift.data.formats.streams import lines, one_line
from nlusift.data.tags import tags_of
from nlusift.data.utterance import Utterance
from nlusift.data.words import token_spans

_COMMENT = re.compile(r"#\s*([\w.-]+)\s*[=:]\s?(.*)")
_HASHTAG = re.compile(r"#\S*\s+(O|[BI]-\S+)\s*")
_OURS = ("text", "intent", "domain", "slots", "fields")
"""The tags rule: xSID's `slots` is an older annotation. `fields` is a JSON object of the fields that pass through."""


class Conll(Format):
    name = "CoNLL"
    suffixes = (".conll", ".bio", ".iob")

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        for filled, group in itertools.groupby(enumerate(lines(path), 1), key=lambda line: bool(line[1].strip())):
            block = list(group)
            if filled and (row := _utterance(block, path)):
                yield block[0][0], row

    def write(self, rows: Sequence[Utterance], path: Path) -> None:
        path.write_text("".join(map(_block, with_fields(rows, implied=True))), encoding="utf-8", newline="")


FORMAT = Conll()


def _utterance(block: list[tuple[int, str]], path: Path) -> Utterance | None:
    comments: dict[str, Any] = {}
    tokens: list[str] = []
    tags = []
    try:
        for number, line in block:  # noqa: B007 (an error names it)
            if not line.startswith(("#", "-DOCSTART-")) or _HASHTAG.fullmatch(line):
                cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line.strip() else None)]
                if len(cells) < 2:
                    raise ValueError(f'"{line[:40]}" has no tag. Each line needs a token and then its tag.')
                tokens.append(cells[1] if len(cells) > 2 and cells[0].isdecimal() else cells[0])
                tags.append(check_tag(cells[-1]))
            elif comment := _COMMENT.fullmatch(line):
                key = comment[1].lower() if comment[1].lower() in _OURS else comment[1]
                if key in comments and key in _OURS:
                    raise ValueError(f"a second {key} for one utterance. Put a blank line between utterances.")
                comments[key] = comment[2]
        if not tokens and "text" not in comments:
            return None
        number = block[0][0]
        text = comments.get("text", " ".join(tokens))
        slots = tagged_slots(tags, aligned(tokens, text), text) if tokens else ()
        fields = parse_json(comments.get("fields", "{}"), "# fields")
        if not isinstance(fields, dict):
            raise ValueError("# fields is not a JSON object. Make it one, or rename the comment.")
    except ValueError as error:
        raise broken(path, number, error) from None
    if comments.get("slots", "").strip():
        comments["slots_comment"] = comments["slots"]
    intent, domain = (label_of(comments.get(name, "")) for name in ("intent", "domain"))
    extra = {name: value for name, value in comments.items() if name not in _OURS} | fields
    return Utterance(text, intent, domain, slots, extra, no_slots=bool(tokens) and not slots)


def _block(row: Utterance) -> str:
    labels = {"intent": row.intent, "domain": row.domain, "fields": row.extra and json_text(dict(row.extra))}
    comments = {"text": row.text} | {name: value for name, value in labels.items() if value}
    spans = [(start, end) for start, end in cut_at_slots(token_spans(row.text), row) if row.text[start:end].strip()]
    cells = zip((row.text[start:end] for start, end in spans), tags_of(row.slots, spans), strict=True)
    intent = " ".join((row.intent or "_").split())
    written = [f"# {name} = {value}" for name, value in comments.items()]
    written += [f"{number}\t{token}\t{intent}\t{tag}" for number, (token, tag) in enumerate(cells, 1)]
    return "".join(one_line(line) + "\n" for line in written) + "\n"
