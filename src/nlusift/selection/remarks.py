"""What a user should know about a selection."""

from collections.abc import Collection, Iterator

from nlusift.selection.evidence import Evidence
from nlusift.selection.reasons import reasons_of
from nlusift.selection.select import Selection
from nlusift.selection.settings import SelectionSettings
from nlusift.selection.strategies.guarded import DOUBTED


def remarks(selection: Selection, settings: SelectionSettings, evidence: Evidence, n: int) -> Iterator[str]:
    target = evidence.target
    if selection.known:
        yield f"Skipped as duplicates of training, validation or test rows: {selection.known:,}."
    if selection.repeated:
        yield f"Skipped as duplicates of earlier pool rows: {selection.repeated:,}."
    if unusable := selection.labels[None]:
        lack = "a text" if evidence.model else f"a text or {target}; checkpoint= would label them"
        yield f"Skipped for want of {lack}: {unusable:,}."
    if selection.model_labelled:
        yield f"Model-labelled for want of a given {target}: {selection.model_labelled:,}. Check any that were picked."
    if evidence.model and (unknown := _outside(selection, evidence.model.classes)):
        fate = "have no word scores, so cannot be picked" if settings.needs_scores else "can still be picked"
        yield f"Rows whose {target} the model does not know {fate}: {unknown}."
    unscored = _outside(selection, {label for _, label in evidence.scores})
    if unscored and settings.needs_scores and not evidence.model:
        yield f"Rows whose {target} has no word scores cannot be picked: {unscored}."
    reasons = reasons_of([pick.utterance for pick in selection.picks])
    if doubted := sum(reason.get("trust", 1) < DOUBTED for reason in reasons):
        yield f"The pool has too few trusted rows, so the last {doubted:,} picks have doubtful labels. Check them."
    if settings.needs_n and len(selection.picks) < n:
        if not settings.needs_scores:
            cause = "the pool has no more"
        elif evidence.scores:
            cause = "no other row holds a word that has a score in its class"
        else:
            cause = "there are no word scores, as when the model makes no validation errors"
        yield f"Fewer picks than the {n:,} asked for: {cause}."


def _outside(selection: Selection, classes: Collection[str]) -> str:
    """The pool's other classes, commonest first, with their numbers of rows."""
    known = {None, "", *classes}
    others = [f"{label} ({rows:,})" for label, rows in selection.labels.most_common() if label not in known]
    return ", ".join(others[:8]) + (f" and {len(others) - 8:,} more" if len(others) > 8 else "")
