"""Picking rows from the pool."""

from dataclasses import replace
from typing import Any, cast

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, read_attributions
from nlusift.data.formats import write_utterances
from nlusift.runs.record import MINED_FILE, PICKS_FILE
from nlusift.runs.stages.base import Context, Plan, Stage, Summary


class Select(Stage):
    name = "select"
    version = 2

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        if not plan.config.selects:
            return None
        return {
            "model": plan.model,
            "pool": plan.keys.get("mine") or plan.inputs.whole_hashes["pool"],
            "scores": plan.keys.get("attribute"),
            "settings": plan.config.selection,
            "n": plan.config.budget,
        }

    def compute(self, context: Context) -> Summary:
        from nlusift.models.network import Network
        from nlusift.selection.select import select_rows

        config, done, model = context.config, context.done, cast(Network, context.model())
        pool = context.rows("mine", MINED_FILE) if "mine" in done else context.data.pool
        attributed = read_attributions(done["attribute"] / ATTRIBUTIONS_FILE) if "attribute" in done else None
        n = config.budget or len(pool)
        picks = select_rows(
            pool, config.selection, n=n, seed=config.seed, target=model.target, attributed=attributed, model=model
        )
        picked, notes = [pick.utterance for pick in picks], []
        if model.labels.tags and not any(row.slots for row in pool):  # or the picks would teach that there are no slots
            guesses = model.predict([row.text for row in picked])
            picked = [replace(row, slots=guess.slots) for row, guess in zip(picked, guesses, strict=True)]
            notes.append("The pool marks no slots, so the picks' slots are model-labelled.")
        write_utterances(picked, context.out / PICKS_FILE)
        if attributed == []:
            notes.append(f"With seed {config.seed} there are no validation errors to go on, so nothing was picked.")
        elif len(picks) < n:
            notes.append(
                f"With seed {config.seed}, {config.selection.name} found {len(picks)} of {n} rows worth picking."
            )
        rows = {"rows": [pick.row for pick in picks]} if config.has_budget else {}
        return Summary(details={"selection": {"picked": len(picks), **rows}}, notes=notes)
