"""Training once more on all of a user's rows, after some were held out to estimate the scores."""

from dataclasses import replace
from typing import Any

from nlusift.runs.stages.base import Context, Plan, Stage, Summary
from nlusift.runs.stages.fit import Fit
from nlusift.runs.stages.sparsify import Sparsify


class Refit(Stage):
    name = "refit"
    version = 1
    makes_model = True

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        return {"model": plan.model, "rows": plan.inputs.hashes["test"]} if plan.inputs.data.spare_test else None

    def compute(self, context: Context) -> Summary:
        data = context.data
        train = [*context.training_rows(), *data.spare_test]
        whole = replace(
            context,
            data=replace(data, base=train, valid=context.unlearnt_valid(), spare_valid=()),
            keys={Fit.name: context.keys[self.name]},
            done={},
            on_log=lambda fit, values: context.on_log(f"{self.name}-{fit}", values),
        )
        summary = Fit().compute(whole)
        if Sparsify.name in context.keys:
            summary = Sparsify().compute(replace(whole, done={Fit.name: context.out}))
        kept = len(whole.data.valid) if data.spare_valid else 0
        rows = f"all but the {kept:,} validation rows" if kept else "all the rows"
        return Summary(
            useful_vocab=summary.useful_vocab,
            details=summary.details | {"refit": {"rows": len(train)}},
            curves={f"{self.name}-{fit}": curve for fit, curve in summary.curves.items()},
            notes=[f"The saved model was then trained on {rows} ({len(train):,}), the held-out test rows included."],
        )
