"""The words behind two runs' errors: the analysis of Shen et al., section 4.3 and Tables 4 and 5."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nlusift.data.formats import read_csv
from nlusift.data.utterance import Utterance
from nlusift.data.words import is_word, token_spans, vocabulary_form
from nlusift.errors import UserError
from nlusift.report.compare.changes import disputed_slots, errors, intent_names, share
from nlusift.report.compare.sides import Side
from nlusift.report.document import Line, Table
from nlusift.runs.record import VOCABULARY_FILE

_LISTED_WORDS = 30


@dataclass(frozen=True)
class _Run:
    name: str
    gold: list[Utterance]
    predicted: list[Utterance]
    errors: dict[str, set[int]]
    """The rows that it gets wrong, by kind of error."""
    vocabulary: dict[str, bool] | None
    """Whether each training word is useful, best first. A model that reads subword tokens has no such list."""

    def marked(self, text: str) -> str:
        """The text with its pruned words in [brackets] and its unknown words in {braces}."""
        for start, end in reversed(token_spans(text) if self.vocabulary is not None else []):
            token = text[start:end]
            useful = (self.vocabulary or {}).get(vocabulary_form(token))
            if is_word(token) and not useful:
                text = text[:start] + (f"{{{token}}}" if useful is None else f"[{token}]") + text[end:]
        return text


def word_tables(old: Side, new: Side, samples: int, *, slots: bool) -> list[Table]:
    """For two runs; a file of predictions says nothing of its model's words."""
    if not (old.source.record and new.source.record):
        return []
    kinds = ["intent", "intent or slots"] if slots else ["intent"]
    a, b = (
        _Run(
            side.name, side.gold, side.predicted, {kind: errors(side.counts, kind) for kind in kinds}, _vocabulary(side)
        )
        for side in (old, new)
    )
    if a.vocabulary is None and b.vocabulary is None:
        samples = 0  # with no word to mark, they would repeat the rows that were fixed and broken
    return [*_unknown_words([a, b]), *_kept_by_one(a, b), *_kept_by_one(b, a), *_samples(a, b, kinds, samples)]


def word_notes(old: Side, new: Side) -> list[str]:
    if old.source.record and new.source.record and (_vocabulary(old) or _vocabulary(new)):
        return ["A [word] is pruned, a {word} is unknown (not in the training set), and the rest are useful."]
    return []


def _vocabulary(side: Side) -> dict[str, bool] | None:
    path = side.source.path / VOCABULARY_FILE
    if not path.exists():
        return None
    table = read_csv(path)
    if not {"word", "useful"} <= set(table.columns):
        raise UserError(f"{path} lacks the columns word and useful. Run the job again.")
    return dict(zip(table["word"], table["useful"].str.to_lowercase() == "true", strict=True))


def _unknown_words(sides: Sequence[_Run]) -> Iterator[Table]:
    lines = []
    for side in sides:
        if side.vocabulary is not None:
            known = {i for i, row in enumerate(side.gold) if all(word in side.vocabulary for word in _words(row.text))}
            parts = [known, set(range(len(side.gold))) - known]
            for kind, wrong in side.errors.items():
                lines.append(Line([f"{side.name}, {kind}", *(share(wrong & part, part) for part in parts)]))
    if lines:
        yield Table("Error rates by unknown words", ["wrong in", "all words known", "some word unknown"], lines)


def _kept_by_one(side: _Run, other: _Run) -> Iterator[Table]:
    """A joint model keeps words that an intent classifier drops; the slots that they stand in say why (Table 5)."""
    if side.vocabulary is None or other.vocabulary is None:
        return
    only = [word for word, useful in side.vocabulary.items() if useful and other.vocabulary.get(word) is False]
    uses = Counter(word for row in side.gold for word in _words(row.text))
    slots: dict[str, Counter[str]] = {word: Counter() for word in only}
    for row in side.gold:
        for slot in row.slots:
            for word in slots.keys() & _words(row.value(slot)):
                slots[word][slot.type] += 1
    listed = sorted(only, key=lambda word: -uses[word])[:_LISTED_WORDS]
    lines = [
        Line([word, max(slots[word], key=slots[word].__getitem__, default=""), str(uses[word])]) for word in listed
    ]
    if only:
        title = f"Words that {side.name} keeps and {other.name} prunes: {len(listed)} of {len(only):,}"
        yield Table(title, ["word", "usual slot", "uses in the test set"], lines, text_columns=2)


def _samples(a: _Run, b: _Run, kinds: Sequence[str], samples: int) -> Iterator[Table]:
    wrong = {"the intent": (a.errors["intent"], b.errors["intent"], intent_names)}
    if len(kinds) > 1:
        misread = a.errors["intent"] | b.errors["intent"]
        wrong["the slots"] = (a.errors[kinds[1]] - misread, b.errors[kinds[1]] - misread, disputed_slots)
    for what, (ours, theirs, labels) in wrong.items():
        for who, rows in (("Only A gets", ours - theirs), ("Only B gets", theirs - ours), ("Both get", ours & theirs)):
            if shown := sorted(rows)[:samples]:
                lines = [line for row in shown for line in _sample(row, [a, b], labels)]
                yield Table(f"{who} {what} wrong: {len(shown)} of {len(rows)}", ["", "utterance", "label"], lines, 3)


def _sample(row: int, sides: Sequence[_Run], labels: Callable[[Sequence[Utterance]], list[str]]) -> Iterator[Line]:
    gold = sides[0].gold[row]
    right, *answers = labels([gold, *(side.predicted[row] for side in sides)])
    yield Line(["gold", gold.text, right], heading=True)
    for side, answer in zip(sides, answers, strict=True):
        marked = side.marked(gold.text)
        yield Line([side.name, "" if marked == gold.text else marked, answer])


def _words(text: str) -> list[str]:
    return [vocabulary_form(text[start:end]) for start, end in token_spans(text) if is_word(text[start:end])]
