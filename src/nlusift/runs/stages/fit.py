"""Training a model from the start: on the base set, and again with the picks."""

from collections.abc import Sequence
from typing import Any

import xxhash

from nlusift.data.formats import write_csv
from nlusift.data.utterance import Utterance
from nlusift.runs.record import VOCABULARY_FILE
from nlusift.runs.stages.base import MODEL_FOLDER, Context, Plan, Stage, Summary


class Fit(Stage):
    name = "fit"
    version = 2
    makes_model = True

    def depends_on(self, plan: Plan) -> dict[str, Any]:
        config, hashes = plan.config, plan.inputs.hashes
        return {
            "train": hashes["base"],
            "valid": hashes["valid"],
            "model": config.model,
            "weights": {path.name: xxhash.xxh3_128_hexdigest(path.read_bytes()) for path in config.model.weight_files},
            "precision": config.runtime.precision,
            "seed": config.seed,
        }

    def compute(self, context: Context) -> Summary:
        return _fit(context, self.name, context.data.base)


class Retrain(Stage):
    name = "retrain"
    version = 1
    makes_model = True

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        return {"picks": plan.keys["select"]} if "select" in plan.keys else None

    def compute(self, context: Context) -> Summary:
        train = context.training_rows()
        if len(train) == len(context.data.base):
            return Summary()  # with no picks, the base model stands
        return _fit(context, self.name, train)


def _fit(context: Context, name: str, train: Sequence[Utterance]) -> Summary:
    from nlusift.models import checkpoint
    from nlusift.models.recurrent import Recurrent, word_counts
    from nlusift.sparsity.task import Sparsified
    from nlusift.sparsity.vocabulary import ranked_vocabulary
    from nlusift.training.fit import fit

    config = context.config
    network, curve = fit(
        lambda: config.model.build(train),
        train,
        context.unlearnt_valid(),
        config.model,
        config.seed,
        runtime=config.runtime,
        scratch=context.scratch,
        name=name,
    )
    checkpoint.save(network, config.model, context.out / MODEL_FOLDER)
    if isinstance(network, Recurrent):
        write_csv(ranked_vocabulary(word_counts(train), Sparsified(network)), context.out / VOCABULARY_FILE)
    return Summary(curves={name: curve})
