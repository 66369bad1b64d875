"""Attributing the model's validation errors to their words."""

from typing import Any, cast

from nlusift.models.protocol import count_explainable
from nlusift.runs.stages.base import Context, Plan, Stage, Summary


class Attribute(Stage):
    name = "attribute"
    version = 2

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        if not plan.config.selection.needs_scores:
            return None
        return {"model": plan.model, "settings": plan.config.attribution, "rows": plan.inputs.hashes.get("explained")}

    def compute(self, context: Context) -> Summary:
        from nlusift.attribution.explanation import explain
        from nlusift.models.network import Network

        model, rows = context.model(), context.data.explained or context.data.valid
        count_explainable(model, rows)
        explanation = explain(cast(Network, model), rows, context.config.attribution, context.out)
        return Summary(details={"attribution": explanation.details})
