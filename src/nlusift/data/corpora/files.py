"""A team's own files. Test and validation rows never reach training, and a missing test set is held out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from nlusift.data.corpus import Corpus, DatasetSettings
from nlusift.data.duplicates import dedup_key
from nlusift.data.formats import Columns, Files, one_role_each, read_synonyms, read_utterances
from nlusift.data.formats.marks import split_of
from nlusift.data.holdout import hold_out
from nlusift.data.label_notes import conflict_notes, guess_notes, unknown_intent_notes
from nlusift.data.labels import align_labels, is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError

TEST_SHARE = 0.2
TEST_ROWS_PER_INTENT = 2


class FilesSettings(DatasetSettings):
    name: str = "files"
    train: Files
    valid: Files | None = None
    test: Files | None = None
    pool: Files | None = None
    columns: Columns = Field(default_factory=Columns)

    @property
    def has_pool(self) -> bool:
        return self.pool is not None

    def load(self) -> Corpus:
        named = {"train": self.train, "valid": self.valid, "test": self.test, "pool": self.pool}
        paths = one_role_each({role: files for role, files in named.items() if files is not None})
        read: dict[str, list[Utterance]] = {
            role: read_utterances(paths[role], self.columns) for role in ("train", "test", "valid") if role in paths
        }
        parts = _by_own_split(read)
        train = _with_own_domain_if_out_of_scope(parts.pop("train"))
        held = {role: align_labels(rows, train) for role, rows in parts.items()}
        test_held_out = "test" not in held
        notes = conflict_notes(train)
        if own := len(read["train"]) - len(train):
            notes.append(f"Rows that dataset.train itself marks for validation or testing are not trained on: {own:,}.")
        for role, rows in held.items():
            kept = _without(train, rows)
            if not kept:
                raise UserError(f"Every row of dataset.train is also in dataset.{role}. Give it other rows, or none.")
            if dropped := len(train) - len(kept):
                notes.append(f"Rows of dataset.train that are also in dataset.{role} are not trained on: {dropped:,}.")
            train = kept
        for role, rows in held.items():
            notes += unknown_intent_notes(rows, (row.intent for row in train), f"dataset.{role}")
        if len(held) == 2 and (shared := len(held["valid"]) - len(_without(held["valid"], held["test"]))):
            notes.append(f"{shared:,} rows of dataset.valid also occur in dataset.test.")
        if test_held_out:
            train, held["test"] = hold_out(train, TEST_SHARE, "test", guaranteed=TEST_ROWS_PER_INTENT)
            if not held["test"]:
                raise UserError(
                    "dataset.train has too few different utterances of each intent to spare any for dataset.test. "
                    "Add some, or give dataset.test=FILE."
                )
            notes.append(
                f"No dataset.test was given, so the scores are estimated on {len(held['test']):,} rows held out of "
                f"dataset.train, by a model that learnt without them."
            )
        pool = None
        if "pool" in paths:
            # Its duplicates stay, for selection to count and skip.
            candidates = training_part(read_utterances(paths["pool"], self.columns, labelled=False))
            pool = list(_with_domains_of(train, align_labels(candidates, train)))
        for role, rows in {**read, "pool": pool or []}.items():
            notes += guess_notes(rows, f"dataset.{role}")
        valid = list(_with_domains_of(train, held.get("valid", ())))
        tests = {"test": held["test"]}
        corpus = Corpus(train, valid, tests, pool, notes=tuple(notes), deduplicate=True, test_held_out=test_held_out)
        return replace(corpus, synonyms=read_synonyms(paths["train"]))


def training_part(rows: list[Utterance]) -> list[Utterance]:
    """The rows less those that their own file marks for validation or testing, and less the duplicates of those."""
    parts = _by_own_split({"train": rows})
    return _without(parts.pop("train"), [row for held in parts.values() for row in held])


def _by_own_split(read: Mapping[str, list[Utterance]]) -> dict[str, list[Utterance]]:
    """Each role's rows. A file that names its rows' splits, as CLINC's and CLU's do, fills the roles not given."""
    parts = {"train": [row for row in read["train"] if split_of(row) in ("train", None)]}
    if not parts["train"]:  # the user chose to train on just such a file
        return dict(read)
    for role in ("test", "valid"):
        rows = read.get(role, read["train"])
        if own := [row for row in rows if split_of(row) == role or (role in read and split_of(row) is None)]:
            parts[role] = own
        elif role in read:
            parts[role] = rows
    return parts


def _without(rows: Sequence[Utterance], others: Sequence[Utterance]) -> list[Utterance]:
    known = {dedup_key(row.text) for row in others}
    return [row for row in rows if dedup_key(row.text) not in known]


def _with_own_domain_if_out_of_scope(rows: list[Utterance]) -> list[Utterance]:
    """A model that routes by domain needs one for every row, and out-of-scope rows belong to none of the user's."""
    if not any(row.domain for row in rows):
        return rows
    return [
        replace(row, domain=row.intent) if not row.domain and is_out_of_scope(row.intent or "") else row for row in rows
    ]


def _with_domains_of(train: Sequence[Utterance], rows: Sequence[Utterance]) -> Iterator[Utterance]:
    """The rows with domains where `train` has them, and without where it has none, so that one model takes both."""
    domains = {row.domain for row in train}
    by_intent = defaultdict(set)
    for row in train:
        by_intent[row.intent].add(row.domain)
    for row in rows:
        if row.domain is None and len(choices := by_intent.get(row.intent, domains)) == 1:
            yield replace(row, domain=next(iter(choices)))
        elif domains == {None}:
            yield replace(row, domain=None, extra={**row.extra, "other_domain": row.domain})
        else:
            yield row
