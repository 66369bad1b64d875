"""The work of each stage in `pipeline`. A stage fills `out`, and returns what it adds to the record."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, read_attributions
from nlusift.attribution.explanation import explain
from nlusift.data.corpus import TRAFFIC
from nlusift.data.formats import read_utterances, write_csv, write_utterances
from nlusift.data.utterance import Utterance, fingerprint
from nlusift.metrics.counts import count_rows
from nlusift.metrics.predictions import write_beside_gold
from nlusift.metrics.scores import score
from nlusift.models import checkpoint
from nlusift.models.network import Network
from nlusift.models.protocol import count_explainable
from nlusift.models.recurrent import Recurrent, word_counts
from nlusift.models.settings import TrainingConfig
from nlusift.runs import traffic
from nlusift.runs.pipeline import VERSIONS, Chain
from nlusift.runs.record import COUNTS_FILE, MINED_FILE, PICKS_FILE, SANITIZED_FILE, VOCABULARY_FILE
from nlusift.selection.select import select_rows
from nlusift.sparsity.task import Sparsified, Task
from nlusift.sparsity.vocabulary import ranked_vocabulary
from nlusift.training import fit as training
from nlusift.training.module import Recipe

Summary = dict[str, Any]

_CURVE_FILE = "curve.json"


def fit(chain: Chain, out: Path, scratch: Path) -> Summary:
    return _fit_afresh(chain, "fit", chain.data.base, out, scratch)


def mine(chain: Chain, out: Path, scratch: Path) -> Summary:
    pool = traffic.mined_pool(_model(chain), chain.data.pool, chain.config.seed, scratch)
    write_utterances(pool, out / MINED_FILE)
    return {"details": {"mining": json.loads((scratch / traffic.MINING_FILE).read_bytes())}}


def attribute(chain: Chain, out: Path, scratch: Path) -> Summary:
    model, rows = _model(chain), chain.data.explained or chain.data.valid
    count_explainable(model, rows)
    return {"details": {"attribution": explain(model, rows, chain.config.attribution, out).details}}


def select(chain: Chain, out: Path, scratch: Path) -> Summary:
    config, model = chain.config, _model(chain)
    pool = chain.data.pool
    if "mine" in chain.done:
        pool = _read(chain.done["mine"] / MINED_FILE)
    attributed = read_attributions(chain.done["attribute"] / ATTRIBUTIONS_FILE) if "attribute" in chain.done else None
    n = config.budget or len(pool)
    picks = select_rows(
        pool, config.selection, n=n, seed=config.seed, target=model.target, attributed=attributed, model=model
    )
    picked, notes = [pick.utterance for pick in picks], []
    if model.labels.tags and not any(row.slots for row in pool):  # or the picks would teach that there are no slots
        guesses = model.predict([row.text for row in picked])
        picked = [replace(row, slots=guess.slots) for row, guess in zip(picked, guesses, strict=True)]
        notes.append("The pool marks no slots, so the picks' slots are model-labelled.")
    write_utterances(picked, out / PICKS_FILE)
    if attributed == []:
        notes.append(f"With seed {config.seed} there are no validation errors to go on, so nothing was picked.")
    elif len(picks) < n:
        notes.append(f"With seed {config.seed}, {config.selection.name} found {len(picks)} of {n} rows worth picking.")
    rows = {"rows": [pick.row for pick in picks]} if config.has_budget else {}
    return {"details": {"selection": {"picked": len(picks), **rows}}, "notes": notes}


def retrain(chain: Chain, out: Path, scratch: Path) -> Summary:
    train = _training_rows(chain)
    if len(train) == len(chain.data.base):
        return {}  # with no picks, the base model stands
    return _fit_afresh(chain, "retrain", train, out, scratch)


def sparsify(chain: Chain, out: Path, scratch: Path) -> Summary:
    parent = chain.keys.get("retrain", chain.keys["fit"])
    curves: dict[str, training.Curve] = {}

    def cached_fit(
        name: str,
        inputs: Mapping[str, Any],
        build: Callable[[], Recurrent],
        train: Sequence[Utterance],
        schedule: TrainingConfig,
        recipe: Recipe | None = None,
    ) -> Recurrent:
        def compute(out: Path, scratch: Path) -> None:
            _, curve = _train(chain, name, build, train, schedule, recipe, out, scratch)
            (out / _CURVE_FILE).write_text(json.dumps(curve), encoding="utf-8")

        inputs = {**inputs, "parent": parent, "train": fingerprint(train), "schedule": schedule}
        stage = chain.store.stage(chain.store.key(name, VERSIONS["sparsify"], inputs), compute)
        curves[f"{len(curves) + 1}-{name}"] = json.loads((stage.path / _CURVE_FILE).read_bytes())
        return _recurrent(checkpoint.load(stage.path, chain.config.runtime))

    task = Task(_recurrent(_model(chain)), _training_rows(chain), chain.data.valid, cached_fit, chain.config.seed)
    result = chain.config.sparsity.apply(task)
    checkpoint.save(result.network, chain.config.model, out / "model")
    write_csv(ranked_vocabulary(task.counts, result), out / VOCABULARY_FILE)
    if result.sanitized is not None:
        write_utterances(result.sanitized, out / SANITIZED_FILE)
    if result.useful is None:
        return {"curves": curves}
    kept = len(result.useful) + len(result.network.shared)  # a shared vector counts as a word
    return {
        "curves": curves,
        "useful_vocab": kept / len(task.counts),
        "details": {"sparsity": {**result.details, "useful_words": kept, "words": len(task.counts)}},
    }


def evaluate(chain: Chain, out: Path, scratch: Path) -> Summary:
    model = _model(chain)
    counts, metrics = {}, {}
    for name, gold in chain.data.tests.items():
        predicted = model.predict([row.text for row in gold])
        counts[name] = count_rows(gold, predicted)
        metrics[name] = _scores(model, gold, counts[name])
        write_beside_gold(gold, predicted, out, name)
    if chain.config.dataset.pool_name == TRAFFIC:
        for name, dialogues in traffic.traffic_counts(model, chain.data.tests["test"], chain.config.seed).items():
            counts[name], metrics[name] = dialogues, {"defect_rate": score("defect_rate", dialogues)}
    frames = [frame.with_columns(test_set=pl.lit(name)) for name, frame in counts.items()]
    pl.concat(frames, how="diagonal_relaxed").write_parquet(out / COUNTS_FILE, compression_level=15, statistics=False)
    valid = chain.data.valid
    valid_counts = count_rows(valid, model.predict([row.text for row in valid]))
    return {"metrics": metrics, "valid_metrics": _scores(model, valid, valid_counts)}


def _scores(model: Network, gold: Sequence[Utterance], counts: pl.DataFrame) -> dict[str, float]:
    return {name: score(name, counts) for name in model.labels.metrics_on(gold)}


def _fit_afresh(chain: Chain, name: str, train: Sequence[Utterance], out: Path, scratch: Path) -> Summary:
    settings = chain.config.model
    network, curve = _train(chain, name, lambda: settings.build(train), train, settings, None, out, scratch)
    if isinstance(network, Recurrent):
        write_csv(ranked_vocabulary(word_counts(train), Sparsified(network)), out / VOCABULARY_FILE)
    return {"curves": {name: curve}}


def _train(
    chain: Chain,
    name: str,
    build: Callable[[], Network],
    train: Sequence[Utterance],
    schedule: TrainingConfig,
    recipe: Recipe | None,
    out: Path,
    scratch: Path,
) -> tuple[Network, training.Curve]:
    config = chain.config
    network, curve = training.fit(
        build,
        train,
        chain.data.valid,
        schedule,
        config.seed,
        recipe=recipe,
        runtime=config.runtime,
        scratch=scratch,
        name=name,
    )
    checkpoint.save(network, config.model, out / "model")
    return network, curve


def _model(chain: Chain) -> Network:
    """The latest model of the chain so far."""
    folder = next(path for path in reversed(chain.done.values()) if (path / "model").is_dir())
    return checkpoint.load(folder, chain.config.runtime)


def _recurrent(network: Network) -> Recurrent:
    assert isinstance(network, Recurrent)  # the config's check lets no other through
    return network


def _training_rows(chain: Chain) -> list[Utterance]:
    return [*chain.data.base, *(_read(chain.done["select"] / PICKS_FILE) if "select" in chain.done else ())]


def _read(path: Path) -> list[Utterance]:
    return read_utterances(path) if path.stat().st_size else []
