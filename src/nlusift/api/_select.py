"""`nlusift select`."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import FilePath, NonNegativeInt, PositiveInt

from nlusift.api import _evidence
from nlusift.api._picks import as_typed, next_step, page_beside, write_picks
from nlusift.attribution.settings import AttributionSettings
from nlusift.config.presets import preset
from nlusift.data.corpora.files import training_part
from nlusift.data.duplicates import dedup_key
from nlusift.data.formats import Columns, Files, check_writable, expand, one_role_each, read_utterances
from nlusift.data.formats.marks import split_of
from nlusift.data.labels import align_labels
from nlusift.data.utterance import Target, Utterance
from nlusift.errors import UserError
from nlusift.merge.settled import out_of_scope_texts, read_settled
from nlusift.metrics.logged import read_logged
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import guard
from nlusift.selection import select as selecting
from nlusift.selection.encoders import encoder_for
from nlusift.selection.evidence import Evidence
from nlusift.selection.logged import LoggedModel
from nlusift.selection.picks import Group, with_reasons
from nlusift.selection.remarks import group_lines, remarks
from nlusift.selection.shards import (
    FileShard,
    MemoryShard,
    Shard,
    Unlabelled,
    first_labelled,
    holds_guesses,
    scored_label,
)
from nlusift.settings import checked

Choice = str | Mapping[str, Any]
"""A config's name, or its `name` and the settings that differ from it."""


@dataclass(frozen=True)
class Selected:
    picks: list[Utterance]
    out: Path
    pool_rows: int
    duplicates: int
    notes: list[str]
    groups: Sequence[Group] = ()
    page: Path | None = None

    def __repr__(self) -> str:
        return "\n".join([f"Picked {len(self.picks):,} of {self.pool_rows:,} rows into {self.out}", *self.notes])


@checked
def select(
    *,
    out: Path,
    pool: Files | None = None,
    n: PositiveInt | None = None,
    train: Files | None = None,
    checkpoint: Path | None = None,
    predictions: Files | None = None,
    model: Choice | None = None,
    selection: Choice | None = None,
    scores: FilePath | None = None,
    valid: Files | None = None,
    test: Files | None = None,
    skip_duplicates: bool = True,
    target: Target | None = None,
    seed: NonNegativeInt = 0,
    columns: Columns | None = None,
    prediction_columns: Columns | None = None,
    attribution: AttributionSettings | None = None,
    runtime: RuntimeSettings | None = None,
    launcher: Choice | None = None,
) -> Selected:
    """Pick the pool rows worth labelling or adding to a training set, each with its reasons.

    train=            the training rows; unless a model is named, one is trained on them
    pool=             the candidates, with labels or without: files, folders or patterns, which need not fit in memory
    n=                how many to pick
    out=              the picks in the order picked, in the format that the suffix names; a review page goes beside it
    checkpoint=       the model to improve; or
    predictions=      its logged predictions, which are the pool too if there is no pool=; or
    model=            the kind of model to train: sentence (default), or frozen, which is quicker
    selection=        guarded (default), clean, herding, badge, margin, diversity (default with scores=), greedy, random
                      or all; with its settings, selection.name=greedy selection.per_class=true
    scores=           word scores for diversity and greedy, from `nlusift explain`; else those of the errors on valid=
    valid= test=      further rows that the picks must not duplicate
    skip_duplicates=  false allows duplicates, of those rows and of each other
    target=           intent or domain: the label that scores= is about (default: the one that has its classes)
    seed=             for training, random picks, and the sample of a large pool
    columns.text=     and .intent=, .domain=, .slots=: columns without the usual names; Said/text where files differ
    prediction_columns.intent=    likewise, for predictions=
    attribution.steps=    runtime.device= and the like: as in `nlusift explain`
    launcher=         joblib or slurm scans the pool's files side by side; launcher.name=joblib launcher.n_jobs=4

    Example: nlusift select train=data/nlu.yml pool=logs/ n=200 out=picks.csv
    """
    settings = preset({"name": "diversity" if scores else "guarded", **_named(selection or {})})
    n = n or settings.n
    explains = settings.needs_scores and scores is None
    if pool is None and predictions is None:
        raise UserError("pool= is required.")
    if settings.needs_n and n is None:
        raise UserError(f"selection={settings.name} needs n=, the number of rows to pick.")
    if explains and (valid is None or predictions or not (checkpoint or train)):
        raise UserError(f"selection={settings.name} needs word scores: give scores=FILE, or checkpoint=DIR valid=FILE.")
    if settings.needs_model and not (checkpoint or train or predictions):
        raise UserError(f"selection={settings.name} needs a model: give train=FILES to train one, or checkpoint=DIR.")
    if checkpoint and (predictions or model):
        raise UserError(f"checkpoint= and {'model' if model else 'predictions'}= both name the model. Give one.")
    if (predictions or model) and not train:
        raise UserError(f"{'model' if model else 'predictions'}= needs train=, the training rows.")
    scan_map = map if launcher is None else _launched(launcher, out)
    columns, runtime = columns or Columns(), runtime or RuntimeSettings()
    named = {"pool": pool or predictions, "train": train, "valid": valid, "test": test}
    paths: dict[str, list[Path]] = {role: [] for role in named} | {"logs": expand(predictions) if predictions else []}
    paths |= one_role_each({role: files for role, files in named.items() if files})
    scores_files = [scores, *_evidence.attributions_beside(scores)] if scores else []
    check_writable(out)
    guard(out, page_beside(out), inputs=[*itertools.chain(*paths.values()), *scores_files, checkpoint])

    shards = [_shard(path, columns, paths["logs"], prediction_columns) for path in paths["pool"]]
    if settings.needs_model and not (settings.needs_labels or settings.needs_scores or columns.intent):
        shards = [Unlabelled(shard) if holds_guesses(shard) else shard for shard in shards]
    held_out = [FileShard(path, columns) for path in paths["valid"] + paths["test"]]
    known: list[Shard] = [*(FileShard(path, columns) for path in paths["train"]), *held_out] if skip_duplicates else []
    if settled := read_settled(paths["train"]):
        known.append(MemoryShard(settled))
    trains = not checkpoint and bool(settings.needs_model or explains or predictions or model)
    rows = _training_rows(paths["train"], columns, held_out, labelled=trains) if train else []
    evidence = _evidence.from_scores(scores) if scores and settings.needs_scores else Evidence("intent")
    evidence = replace(evidence, train=rows, out_of_scope=out_of_scope_texts(settled))
    if checkpoint or trains:
        # Reading the start of every file finds a wrong one before a model is trained.
        if not sum(next(shard.batches(), None) is not None for shard in shards):
            raise UserError(f"The pool ({paths['pool'][0]}) has no rows. Nothing was written.")
        logged = read_logged(predictions, prediction_columns or Columns(), columns).predicted if predictions else []
        valid_rows = functools.partial(read_utterances, paths["valid"], columns)
        if checkpoint:
            found_model, trained_as = _evidence.loaded(checkpoint, runtime)
        else:
            choice = {"name": "frozen" if predictions else "sentence", **_named(model or {})}
            found_model, trained_as = _evidence.trained(
                choice, rows, align_labels(valid_rows() if valid else (), rows), seed, runtime
            )
        if target not in (None, found_model.target):
            raise UserError(f"target={target} does not fit the model, which predicts the {found_model.target}.")
        evidence = replace(
            evidence,
            target="intent" if predictions else found_model.target,
            model=LoggedModel(logged, found_model) if predictions else found_model,
            encoder=encoder_for(settings, found_model, trained_as, rows, runtime),
        )
        if explains:
            evidence = _evidence.explained(evidence, found_model, valid_rows(), attribution or AttributionSettings())
    else:
        evidence = replace(evidence, target=target or scored_label(shards, {label for _, label in evidence.scores}))

    out.parent.mkdir(parents=True, exist_ok=True)
    how: dict[str, Any] = {"known": known, "skip_repeats": skip_duplicates, "scratch": out.parent.absolute()}
    found = selecting.select(shards, settings, evidence, n=n or 0, seed=seed, scan_map=scan_map, **how)
    _refuse_unusable(found, paths["pool"], evidence, needs_labels=settings.needs_labels)
    notes = list(remarks(found, settings, evidence, n or 0))
    if any(isinstance(shard, Unlabelled) for shard in shards):
        notes.append("Intents with a confidence beside them count as guesses. If they are labels: columns.intent=NAME.")
    merge_into = as_typed(train or "TRAIN")
    page = write_picks(found, evidence, out, notes, merge_into)
    notes += [*group_lines(found), *next_step(found, out, page, merge_into)]
    picks, rows_read = with_reasons(found.picks), found.labels.total()
    return Selected(picks, out, rows_read, found.known + found.repeated, notes, found.groups, page)


def _named(choice: Choice) -> Mapping[str, Any]:
    return {"name": choice} if isinstance(choice, str) else choice


def _launched(choice: Choice, out: Path) -> selecting.ScanMap:
    from nlusift.runs.launch import choose_launcher

    values = {"launcher" if key == "name" else f"launcher.{key}": value for key, value in _named(choice).items()}
    return functools.partial(choose_launcher(values).map, logs=out.parent / "slurm")


def _shard(path: Path, columns: Columns, predictions: Sequence[Path], prediction_columns: Columns | None) -> Shard:
    """A file's candidates: not those that it marks for validation or testing.

    In a file of predictions, an intent is a label only where it stands beside the predicted one.
    """
    if not any(path.samefile(other) for other in predictions):
        shard = FileShard(path, columns)
        if (first := first_labelled(shard)) and split_of(first):
            return MemoryShard(training_part(read_utterances(path, columns, labelled=False)))
        return shard
    rows = read_utterances(path, columns, labelled=False)
    gold = read_logged(path, prediction_columns or Columns(), columns).gold
    return MemoryShard(gold or [Utterance(row.text, extra=row.extra) for row in rows])


def _training_rows(
    paths: Sequence[Path], columns: Columns, held_out: Sequence[Shard], *, labelled: bool
) -> list[Utterance]:
    """As a run has them: without the validation and test rows."""
    others = {dedup_key(text) for shard in held_out for rows in shard.batches() for text in rows["text"]}
    rows = training_part(read_utterances(paths, columns, labelled=labelled))
    return [row for row in rows if row.intent and not (others and dedup_key(row.text) in others)]


def _refuse_unusable(
    found: selecting.Selection, pool: Sequence[Path], evidence: Evidence, *, needs_labels: bool
) -> None:
    rows, target = found.labels.total(), evidence.target
    if not rows:
        cause = "has no rows."
    elif found.labels[None] == rows:
        way_out = f"Give checkpoint= to have a model guess it, or name the column with columns.{target}=."
        cause = f"has no row with a text and its {target}. {way_out}"
    elif needs_labels and found.unlabelled + found.labels[None] == rows:
        cause = "has no labels to judge. selection=guarded picks rows to label; columns.intent= names their column."
    else:
        return
    raise UserError(f"The pool ({pool[0]}{', ...' if len(pool) > 1 else ''}) {cause} Nothing was written.")
