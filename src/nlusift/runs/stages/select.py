"""Picking rows from the pool."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, read_attributions
from nlusift.attribution.word_scores import word_scores
from nlusift.data.corpora.files import FilesSettings
from nlusift.data.formats import expand, write_utterances
from nlusift.data.splits import Split
from nlusift.data.utterance import Utterance, fingerprint
from nlusift.errors import UserError
from nlusift.merge.settled import read_settled
from nlusift.models.hub import revision
from nlusift.runs.config import RunConfig
from nlusift.runs.record import MINED_FILE, PICKS_FILE
from nlusift.runs.stages.base import Context, Plan, Stage, Summary
from nlusift.selection.picks import with_reasons


class Select(Stage):
    name = "select"
    version = 3

    def depends_on(self, plan: Plan) -> dict[str, Any] | None:
        config, data = plan.config, plan.inputs.data
        if not config.selects:
            return None
        if data.pool and not any(row.intent for row in data.answers or data.pool):
            raise UserError(
                "The pool has no labels, and a run cannot measure what picks gain without them. To choose rows for "
                "people to label, use `nlusift select train=FILES pool=FILES n=K out=picks.csv`. If the pool has "
                "labels, name their column with dataset.columns.intent=."
            )
        named = getattr(config.selection, "encoder", None)
        return {
            "model": plan.model,
            "pool": plan.keys.get("mine") or plan.inputs.whole_hashes["pool"],
            "answers": plan.inputs.hashes.get("answers"),
            "known": fingerprint(_known(config, data)),
            "scores": plan.keys.get("attribute"),
            "settings": config.selection,
            "encoder": revision(named, download=plan.download) if named else None,
            "n": config.budget,
        }

    def compute(self, context: Context) -> Summary:
        from nlusift.selection.encoders import encoder_for
        from nlusift.selection.evidence import Evidence
        from nlusift.selection.remarks import duplicates
        from nlusift.selection.select import select
        from nlusift.selection.shards import MemoryShard

        config, data, done, model = context.config, context.data, context.done, context.model()
        pool = context.rows("mine", MINED_FILE) if "mine" in done else data.pool
        attributed = read_attributions(done["attribute"] / ATTRIBUTIONS_FILE) if "attribute" in done else []
        encoder = encoder_for(config.selection, model, config.model, data.base, config.runtime)
        found = select(
            [MemoryShard(pool)],
            config.selection,
            Evidence(model.target, word_scores(attributed), attributed, model, data.base, encoder=encoder),
            n=config.budget or len(pool),
            seed=config.seed,
            known=[MemoryShard(_known(config, data))] if data.deduplicate else [],
            skip_repeats=data.deduplicate,
            labelled_only=data.answers is None,
        )
        picks, notes = found.picks, list(duplicates(found))
        details: dict[str, Any] = {"picked": len(picks)}
        if config.has_budget:
            details["rows"] = [pick.row for pick in picks]
        if "attribute" in done and not attributed:
            notes.append(f"With seed {config.seed} there are no validation errors to go on, so nothing was picked.")
        elif config.budget and len(picks) < config.budget:
            found_of = f"found {len(picks)} of {config.budget} rows"
            notes.append(f"With seed {config.seed}, {config.selection.name} {found_of} worth picking.")
        if data.answers is not None:
            picks = [replace(pick, utterance=data.answers[pick.row]) for pick in picks if data.answers[pick.row].intent]
            details["out_of_scope"] = len(found.picks) - len(picks)
        elif found.unlabelled:
            notes.append(f"Pool rows without a label cannot be trained on, and were left out: {found.unlabelled:,}.")
        if data.answers is None and any(pick.reasons.labels for pick in picks):
            notes.append("Where the pool marks no slots or domain, those of the picks are model-labelled.")
        write_utterances(with_reasons(picks), context.out / PICKS_FILE)
        return Summary(details={"selection": details}, notes=notes)


def _known(config: RunConfig, data: Split) -> Sequence[Utterance]:
    """The texts that no pick may repeat, without their labels. The papers' corpora are taken as they are."""
    if not data.deduplicate:
        return ()
    settled = read_settled(expand(config.dataset.train)) if isinstance(config.dataset, FilesSettings) else ()
    parts = data.base, data.valid, data.explained or (), *data.tests.values(), settled
    return [Utterance(row.text) for part in parts for row in part]
