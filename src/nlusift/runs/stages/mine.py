"""Mining the pool from traffic that is simulated on it."""

import json
from typing import Any

from nlusift.data.corpus import TRAFFIC
from nlusift.data.formats import write_utterances
from nlusift.runs.record import MINED_FILE
from nlusift.runs.stages.base import Context, Plan, Stage, Summary


class Mine(Stage):
    name = "mine"
    version = 1

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        if not (plan.config.selects and plan.config.dataset.pool_name == TRAFFIC):
            return None
        return {"model": plan.model, "rows": plan.inputs.whole_hashes["pool"]}

    def compute(self, context: Context) -> Summary:
        from nlusift.runs import traffic

        pool = traffic.mined_pool(context.model(), context.data.pool, context.config.seed, context.scratch)
        write_utterances(pool, context.out / MINED_FILE)
        return Summary(details={"mining": json.loads((context.scratch / traffic.MINING_FILE).read_bytes())})
