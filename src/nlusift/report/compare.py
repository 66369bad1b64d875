"""Two runs' errors side by side: the analysis of Shen et al., section 4.3 and Tables 4 and 5."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nlusift.data.formats import read_csv
from nlusift.data.utterance import Utterance
from nlusift.data.words import is_word, token_spans, vocabulary_form
from nlusift.errors import UserError
from nlusift.metrics.counts import count_rows
from nlusift.metrics.predictions import prediction_files, read_beside_gold
from nlusift.report.document import Document, Line, Table
from nlusift.report.runs import job_name
from nlusift.runs.record import VOCABULARY_FILE, Record
from nlusift.settings import suggest

_LISTED_WORDS = 30
_ERRORS = {"intent": "intent_right", "intent or slots": "sentence_right"}


@dataclass(frozen=True)
class Side:
    """One run, on one test set."""

    name: str
    folder: Path
    record: Record
    gold: list[Utterance]
    predicted: list[Utterance]
    errors: dict[str, set[int]]
    """The rows that it gets wrong, by kind of error."""
    vocabulary: dict[str, bool] | None
    """Whether each training word is useful, best first. A model that reads word pieces has no such list."""

    @classmethod
    def read(cls, name: str, folder: Path, test_set: str) -> "Side":
        found = prediction_files(folder)
        if not found or not (folder / Record.FILE).exists():
            raise UserError(f"{folder} holds no finished run's predictions. Name the folder of one job, not a sweep's.")
        if test_set not in found:
            raise UserError(f"{folder} has no test set {test_set}; {suggest(test_set, found)}")
        record = Record.read(folder)
        gold, predicted = read_beside_gold(found[test_set])
        counts = count_rows(gold, predicted)
        kinds = list(_ERRORS)[: 2 if "slot_f1" in record.metrics.get(test_set, {}) else 1]
        errors = {kind: set((counts[_ERRORS[kind]] == 0).arg_true()) for kind in kinds}
        return cls(name, folder, record, gold, predicted, errors, _read_vocabulary(folder / VOCABULARY_FILE))

    def marked(self, text: str) -> str:
        """The text with its pruned words in [brackets] and its unknown words in {braces}."""
        for start, end in reversed(token_spans(text) if self.vocabulary is not None else []):
            token = text[start:end]
            useful = (self.vocabulary or {}).get(vocabulary_form(token))
            if is_word(token) and not useful:
                text = text[:start] + (f"{{{token}}}" if useful is None else f"[{token}]") + text[end:]
        return text


def compare_runs(first: Path, second: Path, test_set: str, samples: int) -> Document:
    a, b = Side.read("A", first, test_set), Side.read("B", second, test_set)
    if [(row.text, row.intent) for row in a.gold] != [(row.text, row.intent) for row in b.gold]:
        raise UserError(f"{first} and {second} were tested on different utterances, so their errors cannot be paired.")
    kinds = [kind for kind in a.errors if kind in b.errors]
    tables = [_overlap(a, b, kinds), *_unknown_words([a, b]), *_kept_by_one(a, b), *_kept_by_one(b, a)]
    tables += _samples(a, b, kinds, samples)
    notes = [f"{side.name} is {side.folder} ({job_name(side.record.cell, side.record.seed)})." for side in (a, b)]
    if a.vocabulary is not None or b.vocabulary is not None:
        notes.append("A [word] is pruned, a {word} is unknown (not in the training set), and the rest are useful.")
    notes += [f"{side.name} has no vocabulary.csv, so no word is marked." for side in (a, b) if side.vocabulary is None]
    notes += dict.fromkeys([*a.record.notes, *b.record.notes])
    return Document(f"Errors of two runs on {test_set}, {len(a.gold):,} utterances", tables, notes=notes)


def _read_vocabulary(path: Path) -> dict[str, bool] | None:
    if not path.exists():
        return None
    table = read_csv(path)
    if not {"word", "useful"} <= set(table.columns):
        raise UserError(f"{path} lacks the columns word and useful. Run the job again.")
    return dict(zip(table["word"], table["useful"].str.to_lowercase() == "true", strict=True))


def _overlap(a: Side, b: Side, kinds: Sequence[str]) -> Table:
    lines = []
    for kind in kinds:
        ours, theirs = a.errors[kind], b.errors[kind]
        sizes = [ours, theirs, ours - theirs, theirs - ours, ours & theirs]
        lines.append(Line([kind, *(str(len(rows)) for rows in sizes), _share(ours & theirs, ours | theirs)]))
    return Table("Overlap of errors", ["wrong in", "A", "B", "A only", "B only", "both", "both / either"], lines)


def _unknown_words(sides: Sequence[Side]) -> Iterator[Table]:
    lines = []
    for side in sides:
        if side.vocabulary is not None:
            known = {i for i, row in enumerate(side.gold) if all(word in side.vocabulary for word in _words(row.text))}
            parts = [known, set(range(len(side.gold))) - known]
            for kind, errors in side.errors.items():
                lines.append(Line([f"{side.name}, {kind}", *(_share(errors & part, part) for part in parts)]))
    if lines:
        yield Table("Error rates by unknown words", ["wrong in", "all words known", "some word unknown"], lines)


def _kept_by_one(side: Side, other: Side) -> Iterator[Table]:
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


def _samples(a: Side, b: Side, kinds: Sequence[str], samples: int) -> Iterator[Table]:
    errors = {"the intent": (a.errors["intent"], b.errors["intent"], _intents)}
    if len(kinds) > 1:
        misread = a.errors["intent"] | b.errors["intent"]
        errors["the slots"] = (a.errors[kinds[1]] - misread, b.errors[kinds[1]] - misread, _slots)
    for what, (ours, theirs, labels) in errors.items():
        for who, rows in (("Only A gets", ours - theirs), ("Only B gets", theirs - ours), ("Both get", ours & theirs)):
            if shown := sorted(rows)[:samples]:
                lines = [line for row in shown for line in _sample(row, [a, b], labels)]
                yield Table(f"{who} {what} wrong: {len(shown)} of {len(rows)}", ["", "utterance", "label"], lines, 3)


def _sample(row: int, sides: Sequence[Side], labels: Callable[[list[Utterance]], list[str]]) -> Iterator[Line]:
    gold = sides[0].gold[row]
    right, *answers = labels([gold, *(side.predicted[row] for side in sides)])
    yield Line(["gold", gold.text, right], heading=True)
    for side, answer in zip(sides, answers, strict=True):
        marked = side.marked(gold.text)
        yield Line([side.name, "" if marked == gold.text else marked, answer])


def _intents(readings: list[Utterance]) -> list[str]:
    return [row.intent or "" for row in readings]


def _slots(readings: list[Utterance]) -> list[str]:
    """Each reading's slots, less those that all of them have."""
    slots = [{(s.type, s.start, s.end): f"{s.type}: {row.value(s)}" for s in row.slots} for row in readings]
    disputed = ([text for slot, text in own.items() if not all(slot in other for other in slots)] for own in slots)
    return ["; ".join(own) or "no slot there" for own in disputed]


def _words(text: str) -> list[str]:
    return [vocabulary_form(text[start:end]) for start, end in token_spans(text) if is_word(text[start:end])]


def _share(part: set[int], whole: set[int]) -> str:
    return f"{len(part) / len(whole):.1%} of {len(whole):,}" if whole else "none"
