"""Training a model from the start: on the base set, and again with the picks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nlusift.data.formats import write_csv
from nlusift.data.utterance import Utterance
from nlusift.models.settings import RecurrentSettings
from nlusift.runs.record import VOCABULARY_FILE
from nlusift.runs.stages.base import MODEL_FOLDER, Context, Plan, Stage, Summary


class Fit(Stage):
    name = "fit"
    version = 3
    makes_model = True

    def depends_on(self, plan: Plan) -> dict[str, Any]:
        config, hashes = plan.config, plan.inputs.hashes
        return {
            "train": hashes["base"],
            "valid": hashes["valid"],
            "model": config.model,
            "weights": config.model.identity(plan.inputs.data.base, download=plan.download),
            "precision": config.runtime.precision,
            "lightning": config.lightning,
            "seed": config.seed,
            **({"synonyms": synonyms} if (synonyms := plan.inputs.data.synonyms) else {}),
        }

    def compute(self, context: Context) -> Summary:
        return _fit(context, self.name, context.data.base)


class Retrain(Stage):
    name = "retrain"
    version = 1
    makes_model = True

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        if "select" not in plan.keys:
            return None
        learns_valid = plan.inputs.data.spare_valid and not plan.config.fits_need_validation
        return {"picks": plan.keys["select"], **({"learns_valid": True} if learns_valid else {})}

    def compute(self, context: Context) -> Summary:
        train = context.training_rows()
        if len(train) == len(context.data.base):
            return Summary()  # with no picks, the base model stands
        return _fit(context, self.name, train)


def _fit(context: Context, name: str, train: Sequence[Utterance]) -> Summary:
    from nlusift.models import checkpoint
    from nlusift.models.labels import Labels
    from nlusift.training.train import train_model

    config = context.config
    # The base set settles what is left to the rows, such as the encoder, for every fit of the run.
    settings = config.model.settled(context.data.base)
    model, curve = train_model(settings, train, context.unlearnt_valid(), config.seed, **context.fit_setup(name))
    Labels.of_model(model).add_synonyms(context.data.synonyms)
    checkpoint.save(model, settings, context.out / MODEL_FOLDER)
    if isinstance(settings, RecurrentSettings):
        _write_vocabulary(model, train, context.out / VOCABULARY_FILE)
    return Summary(curves={name: curve}, notes=config.model.notes(train) if name == Fit.name else [])


def _write_vocabulary(network: Any, train: Sequence[Utterance], path: Path) -> None:
    from nlusift.models.recurrent import word_counts
    from nlusift.sparsity.task import Sparsified
    from nlusift.sparsity.vocabulary import ranked_vocabulary

    write_csv(ranked_vocabulary(word_counts(train), Sparsified(network)), path)
