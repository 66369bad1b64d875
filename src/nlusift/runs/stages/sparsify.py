"""Pruning the model's vocabulary, or hardening the model. Each fit on the way is stored as a stage of its own."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from nlusift.data.duplicates import drop_duplicates
from nlusift.data.formats import write_csv, write_utterances
from nlusift.data.utterance import Utterance, fingerprint
from nlusift.models.settings import RecurrentSettings, TrainingConfig
from nlusift.plugins import source_hash
from nlusift.runs.record import SANITIZED_FILE, VOCABULARY_FILE
from nlusift.runs.stages.base import MODEL_FOLDER, Context, Curve, Plan, Stage, Summary

if TYPE_CHECKING:
    from nlusift.models.recurrent import Recurrent
    from nlusift.models.transformer import Transformer
    from nlusift.sparsity.task import N
    from nlusift.training.recipe import Recipe

_CURVE_FILE = "curve.json"


class Sparsify(Stage):
    name = "sparsify"
    version = 1
    makes_model = True

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        if plan.config.sparsity.name == "none":
            return None
        pool = {"pool": plan.inputs.hashes["pool"]} if plan.config.sparsity.reads_pool else {}
        return {"model": plan.model, "settings": plan.config.sparsity, **pool}

    def compute(self, context: Context) -> Summary:
        return self._words(context) if isinstance(context.config.model, RecurrentSettings) else self._subwords(context)

    def _subwords(self, context: Context) -> Summary:
        from nlusift.models import checkpoint
        from nlusift.sparsity.task import TransformerTask

        config, fits = context.config, _StoredFits(context)
        assert isinstance(config.model, TrainingConfig)
        data = context.data
        pool = data.pool if config.sparsity.reads_pool else []
        if data.deduplicate:
            pool = drop_duplicates(pool, [data.valid, *data.tests.values()])
        rows = context.training_rows(), context.unlearnt_valid(), [row.text for row in pool]
        network = cast("Transformer", context.model())
        task = TransformerTask(network, config.model, *rows, fits, config.seed, config.runtime, context.scratch)
        result = config.sparsity.apply_to_transformer(task)
        settings = result.settings or config.model.settled(data.base)
        checkpoint.save(result.model, settings, context.out / MODEL_FOLDER)
        details = {"sparsity": result.details} if result.details else {}
        return Summary(curves=fits.curves, useful_vocab=result.kept, details=details, notes=list(result.notes))

    def _words(self, context: Context) -> Summary:
        from nlusift.models import checkpoint
        from nlusift.sparsity.task import Task
        from nlusift.sparsity.vocabulary import ranked_vocabulary

        config, fits = context.config, _StoredFits(context)
        task = Task(cast("Recurrent", context.model()), context.training_rows(), context.data.valid, fits, config.seed)
        result = config.sparsity.apply(task)
        checkpoint.save(result.network, config.model, context.out / MODEL_FOLDER)
        write_csv(ranked_vocabulary(task.counts, result), context.out / VOCABULARY_FILE)
        if result.sanitized is not None:
            write_utterances(result.sanitized, context.out / SANITIZED_FILE)
        if result.useful is None:
            return Summary(curves=fits.curves)
        kept = len(result.useful) + len(result.network.shared)  # a shared vector counts as a word
        return Summary(
            curves=fits.curves,
            useful_vocab=kept / len(task.counts),
            details={"sparsity": {**result.details, "useful_words": kept, "words": len(task.counts)}},
        )


@dataclass(frozen=True)
class _StoredFits:
    """`sparsity.task.Fit` on the store, so that methods which begin alike share their fits."""

    context: Context
    curves: dict[str, Curve] = field(default_factory=dict)

    def __call__(
        self,
        name: str,
        inputs: Mapping[str, Any],
        build: Callable[[], "N"],
        train: Sequence[Utterance],
        schedule: TrainingConfig,
        recipe: "Recipe | None" = None,
    ) -> "N":
        from nlusift.models import checkpoint
        from nlusift.training.fit import fit

        context, config = self.context, self.context.config
        label = f"{len(self.curves) + 1}-{name}"
        # A method sets the length and the batches of its own fits.
        trainer = config.trainer.model_dump(include={"accelerator", "precision"}, exclude_none=True)

        def compute(out: Path, scratch: Path) -> None:
            network, curve = fit(
                build,
                train,
                context.unlearnt_valid(),
                schedule,
                config.seed,
                recipe=recipe,
                runtime=config.runtime,
                scratch=scratch,
                name=name,
                trainer=trainer,
                on_log=functools.partial(context.on_log, label),
            )
            checkpoint.save(network, config.model, out / MODEL_FOLDER)
            (out / _CURVE_FILE).write_text(json.dumps(curve), encoding="utf-8")

        parent = context.keys.get("retrain", context.keys["fit"])
        inputs = {**inputs, "parent": parent, "train": fingerprint(train), "schedule": schedule}
        if code := source_hash(type(config.sparsity)):  # It decides what `build` and `recipe` do.
            inputs["code"] = code
        stored = context.store.stage(context.store.key(name, Sparsify.version, inputs), compute)
        self.curves[label] = json.loads((stored.path / _CURVE_FILE).read_bytes())
        return cast("N", checkpoint.load(stored.path, config.runtime))
