"""An utterance and its labels a line: fastText's, and the two ways in which ATIS is shared with its tags."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nlusift.data.formats.annotations import is_tag, tagged_slots, word_spans
from nlusift.data.formats.base import Format, Located, reject
from nlusift.data.formats.columns import Columns
from nlusift.data.formats.records import label_of
from nlusift.data.formats.streams import VAGUE_SUFFIXES, first_lines, lines, suffix
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance

_LABEL = re.compile(r"(?:^|\s+)__label__(\S+)(?:\s+,(?=\s))?")
_QUOTED = re.compile(r'"(?:__label__| )(?:[^"]|"")*+(?P<closed>"[ \t]*$)?')
"""doccano writes its lines as CSV cells, so one with a comma, a quotation mark or a line break is quoted."""
_LONGEST_CELL = 200
"""In lines."""


class LabelledLines(Format):
    name = "labelled lines"

    def claims(self, path: Path) -> bool:
        return suffix(path) in (*VAGUE_SUFFIXES, ".iob") and _parser(path) is not None

    def may_lack_labels(self, path: Path, columns: Columns) -> bool:
        return True

    def read(self, path: Path, columns: Columns) -> Iterator[Located]:
        parse = _parser(path) or _fasttext
        for number, line in _unquoted(lines(path)) if parse is _fasttext else enumerate(lines(path), 1):
            try:
                if line.strip():
                    yield number, parse(line)
            except ValueError as error:
                reject(path, number, error)


FORMAT = LabelledLines()


def _unquoted(source: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines, with a quoted cell as one line."""
    found, at = list(source), 0
    while at < len(found):
        line, size = found[at], 1
        for end in range(at + 1, at + _LONGEST_CELL) if line.startswith('"') else ():
            if not (cell := _QUOTED.fullmatch("\n".join(found[at:end]))):
                break
            if cell["closed"]:
                line, size = cell[0].rstrip()[1:-1].replace('""', '"'), end - at
                break
        yield at + 1, line
        at += size


def _fasttext(line: str) -> Utterance:
    """`__label__play play jazz`"""
    return Utterance(_LABEL.sub("", line).strip(), label_of(INTENT_SEPARATOR.join(_LABEL.findall(line))))


def _words_then_tags(line: str) -> Utterance:
    """`BOS play jazz EOS<tab>O O B-genre play`"""
    words, tags = (part.split() for part in line.partition("\t")[::2])
    if len(tags) < 2:
        raise ValueError("no tags and intent follow the words. Put a tab before them.")
    if words[:1] == ["BOS"] and words[-1] == "EOS":
        words, tags = words[1:-1], tags[1:]
    return _tagged(words, tags[:-1], tags[-1])


def _tagged_words(line: str) -> Utterance:
    """`play:O jazz:B-genre <=> play`"""
    body, _, intent = line.partition("<=>")
    pairs = [token.rpartition(":") for token in body.split()]
    return _tagged([word for word, _, _ in pairs], [tag for _, _, tag in pairs], intent.replace(";", INTENT_SEPARATOR))


def _tagged(words: list[str], tags: list[str], intent: str) -> Utterance:
    text = " ".join(words)
    slots = tagged_slots(tags, word_spans(text), text)
    return Utterance(text, label_of(intent), slots=slots, no_slots=not slots)


def _parser(path: Path) -> Callable[[str], Utterance] | None:
    sample = [line for line in first_lines(path) if line.strip()][:200]
    labelled = sum(bool(_LABEL.search(line)) for line in sample)
    if 2 * labelled > len(sample) or any(line.startswith(("__label__", '"__label__')) for line in sample):
        return _fasttext
    if 2 * sum(bool(re.search(r":(O|[BI]-\S+) <=> \S", line)) for line in sample) > len(sample):
        return _tagged_words
    tags = [line.partition("\t")[2].split()[:-1] for line in sample if line.count("\t") == 1]
    if 2 * sum(len(each) > 1 and all(map(is_tag, each)) for each in tags) > len(sample):
        return _words_then_tags
    return None
