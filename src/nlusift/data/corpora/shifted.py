"""Rewritten and misspelt ATIS and Snips test sets (Sengupta et al. 2021), in the style of each training set."""

import re
from pathlib import Path

from nlusift.data.corpora.sources import fetch
from nlusift.data.corpus import SOURCE_FIELD, with_slots_marked
from nlusift.data.formats.annotations import word_spans
from nlusift.data.tags import OUTSIDE, slots_of
from nlusift.data.utterance import INTENT_SEPARATOR, Utterance

REWRITES = ("paraphrase", "synonyms", "morphological", "abbreviations")

_STRIPPED = {"atis": re.compile(r"<\w>|[,?!;]"), "snips": re.compile(r"<\w>|[,?!;.']")}
"""Stray markup, and the marks that a corpus's training text lacks: ATIS has `i'd` and `st.`, Snips `i d` and `st`."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def shifted_tests(corpus: str) -> dict[str, list[Utterance]]:
    files = fetch(f"shifted/{corpus}")
    sets = {name.partition("/")[0]: read_shifted(path, corpus) for name, path in files.items()}
    return {"rewrites": [row for name in REWRITES for row in sets[name]], "misspellings": sets["misspellings"]}


def read_shifted(path: Path, corpus: str) -> list[Utterance]:
    """Read a tab-separated, unquoted file whose tags have no prefix: a slot starts where the tag changes."""
    rows = []
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        identifier, raw, _, raw_tags, intent = line.split("\t")
        tagged = [
            (word, tag if tag == OUTSIDE else f"I-{tag}")
            for token, tag in zip(raw.split(" "), raw_tags.split(" "), strict=True)
            for word in _STRIPPED[corpus].sub(" ", token.lower()).split()
        ]
        text = " ".join(word for word, _ in tagged)
        slots = slots_of([tag for _, tag in tagged], word_spans(text))
        rows.append(
            Utterance(text, intent.replace(";", INTENT_SEPARATOR), None, slots, {SOURCE_FIELD: _source(identifier)})
        )
    return with_slots_marked(rows)


def _source(identifier: str) -> int:
    """The source utterance's number: `62<SEP>1`, `62-2` and `test-62` are 62. A spreadsheet made `4-2` into `2-Apr`.

    The numbering starts again within a file, so a few numbers stand for two sources. That only widens intervals.
    """
    month = identifier.rpartition("-")[2]
    return _MONTHS.index(month) + 1 if month in _MONTHS else int(re.findall(r"\d+", identifier)[0])
