"""`nlusift select`."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import FilePath, NonNegativeInt, PositiveInt

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, read_attributions
from nlusift.attribution.settings import AttributionSettings
from nlusift.attribution.word_scores import SCORES_FILE, read_word_scores, word_scores
from nlusift.config.presets import preset
from nlusift.data.formats import Columns, Files, check_writable, expand, read_utterances, write_utterances
from nlusift.data.utterance import Target, Utterance
from nlusift.errors import UserError
from nlusift.models.protocol import count_explainable
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import guard
from nlusift.selection.evidence import Evidence
from nlusift.selection.reasons import readable
from nlusift.selection.remarks import remarks
from nlusift.selection.select import ScanMap, select_shards
from nlusift.selection.shards import FileShard, scored_label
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

    def __repr__(self) -> str:
        return "\n".join([f"Picked {len(self.picks):,} of {self.pool_rows:,} rows into {self.out}", *self.notes])


@checked
def select(
    *,
    pool: Files,
    out: Path,
    n: PositiveInt | None = None,
    selection: Choice | None = None,
    scores: FilePath | None = None,
    checkpoint: Path | None = None,
    train: Files | None = None,
    valid: Files | None = None,
    test: Files | None = None,
    skip_duplicates: bool = True,
    target: Target | None = None,
    seed: NonNegativeInt = 0,
    columns: Columns | None = None,
    attribution: AttributionSettings | None = None,
    runtime: RuntimeSettings | None = None,
    launcher: Choice | None = None,
) -> Selected:
    """Pick the pool rows worth adding to a training set, each with its reasons.

    pool=             the candidates: files, folders or patterns, which need not fit in memory
    out=              the picks in the order picked, in the format that the suffix names
    n=                how many to pick
    selection=        guarded (default with a model), diversity (default with scores=), greedy, random, margin or all;
                      with its settings, selection.name=greedy selection.count_repeats=true selection.per_class=true
    checkpoint=       the model to improve; it labels rows that have no label
    scores=           word scores for diversity and greedy, from `nlusift explain`; else those of the errors on valid=
    train= valid= test=   rows that the picks must not duplicate
    skip_duplicates=  false allows duplicates, of those rows and of each other
    target=           intent or domain: the label that scores= is about (default: the one that has its classes)
    seed=             for random, and for the sample that guarded takes of a large pool
    columns.text=     and .intent=, .domain=, .slots=: columns without the usual names; Said/text where files differ
    attribution.steps=    runtime.device= and the like: as in `nlusift explain`
    launcher=         joblib or slurm scans the pool's files side by side; launcher.name=joblib launcher.n_jobs=4

    Example: nlusift select checkpoint=outputs/base valid=valid.csv train=train.csv pool=logs/ n=200 out=picks.csv
    """
    settings = preset({"name": "guarded" if checkpoint and not scores else "diversity", **_named(selection or {})})
    n = n or settings.n
    if settings.needs_n and n is None:
        raise UserError(f"selection={settings.name} needs n=, the number of rows to pick.")
    if settings.needs_scores and scores is None and (checkpoint is None or valid is None):
        raise UserError(f"selection={settings.name} needs word scores: give scores=FILE, or checkpoint=DIR valid=FILE.")
    if settings.needs_model and checkpoint is None:
        raise UserError(f"selection={settings.name} needs a model: give checkpoint=DIR.")
    scan_map = map if launcher is None else _launched(launcher, out)
    columns = columns or Columns()
    shards = [FileShard(path, columns) for path in expand(pool)]
    known = [FileShard(path, columns) for files in (train, valid, test) if files for path in expand(files)]
    scores_files = [scores, *_attributions_beside(scores)] if scores else []
    guard(out, inputs=[*(shard.path for shard in shards + known), *scores_files, checkpoint])
    for_programs = check_writable(out).name in ("JSONL", "JSON", "Parquet")

    evidence = _from_file(scores) if scores and settings.needs_scores else Evidence("intent")
    if checkpoint is None:
        evidence = replace(evidence, target=target or scored_label(shards, {label for _, label in evidence.scores}))
    else:
        to_explain = read_utterances(valid, columns) if valid and settings.needs_scores and not scores else []
        evidence = _with_model(evidence, checkpoint, runtime, to_explain, attribution or AttributionSettings())
        if target not in (None, evidence.target):
            raise UserError(f"target={target} does not fit {checkpoint}, which predicts the {evidence.target}.")

    out.parent.mkdir(parents=True, exist_ok=True)
    found = select_shards(
        shards,
        settings,
        evidence,
        n=n or 0,
        seed=seed,
        known=known if skip_duplicates else None,
        scratch=out.parent.absolute(),
        scan_map=scan_map,
    )
    if found.labels[None] == found.labels.total():
        way_out = f"Give checkpoint= to have a model label them, or name the column with columns.{evidence.target}=."
        cause = f"has no row with a text and its {evidence.target}. {way_out}" if found.labels else "has no rows."
        raise UserError(f"The pool ({shards[0].path}{', ...' * (len(shards) > 1)}) {cause} Nothing was written.")
    picks = [pick.utterance for pick in found.picks]
    write_utterances(picks if for_programs else readable(picks), out)
    notes = list(remarks(found, settings, evidence, n or 0))
    return Selected(picks, out, found.labels.total(), found.known + found.repeated, notes)


def _named(choice: Choice) -> Mapping[str, Any]:
    return {"name": choice} if isinstance(choice, str) else choice


def _launched(choice: Choice, out: Path) -> ScanMap:
    from nlusift.runs.launch import choose_launcher

    values = {"launcher" if key == "name" else f"launcher.{key}": value for key, value in _named(choice).items()}
    return functools.partial(choose_launcher(values).map, logs=out.parent / "slurm")


def _attributions_beside(scores: Path) -> list[Path]:
    """A run and an `explain` leave the errors behind their word scores in the same folder."""
    beside = scores.with_name(ATTRIBUTIONS_FILE)
    return [beside] if scores.name == SCORES_FILE and beside.is_file() else []


def _from_file(scores: Path) -> Evidence:
    attributed = [row for path in _attributions_beside(scores) for row in read_attributions(path)]
    return Evidence("intent", read_word_scores(scores), attributed)


def _with_model(
    evidence: Evidence,
    checkpoint: Path,
    runtime: RuntimeSettings | None,
    to_explain: Sequence[Utterance],
    attribution: AttributionSettings,
) -> Evidence:
    from nlusift.attribution.integrated_gradients import attribute
    from nlusift.models.checkpoint import load

    model = load(checkpoint, runtime)
    if not to_explain:
        return replace(evidence, target=model.target, model=model)
    count_explainable(model, to_explain)
    attributed = attribute(model, to_explain, attribution)
    return Evidence(model.target, word_scores(attributed), attributed, model)
