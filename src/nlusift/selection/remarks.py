"""What a user should know about a selection."""

from collections.abc import Collection, Iterator

from nlusift.quality.scores import TRUSTED
from nlusift.selection.evidence import Evidence
from nlusift.selection.logged import LoggedModel
from nlusift.selection.select import Selection
from nlusift.selection.settings import SelectionSettings

_GROUPS_SHOWN = 8


def remarks(selection: Selection, settings: SelectionSettings, evidence: Evidence, n: int) -> Iterator[str]:
    target, reasons = evidence.target, [pick.reasons for pick in selection.picks]
    yield from _traffic(selection)
    yield from selection.notes
    yield from duplicates(selection)
    if unusable := selection.labels[None]:
        lack = "a text" if evidence.model else f"a text or {target}; checkpoint= would let a model guess it"
        yield f"Skipped for want of {lack}: {unusable:,}."
    if settings.needs_labels and selection.unlabelled:
        yield f"Skipped for want of an intent: {selection.unlabelled:,}. selection=guarded picks rows to label."
    if isinstance(logs := evidence.model, LoggedModel) and (
        unlogged := sum(not logs.knows(pick.utterance.text) for pick in selection.picks)
    ):
        yield f"Picks with no guess in predictions=, which have that of a model trained on train=: {unlogged:,}."
    if filled := sum(each.labels is not None for each in reasons):
        yield f"Picks whose slots or domain the pool does not mark, and so are model-labelled: {filled:,}."
    if evidence.model and (unknown := _outside(selection, evidence.model.classes)):
        fate = "have no word scores, so cannot be picked" if settings.needs_scores else "can still be picked"
        yield f"Rows whose {target} the model does not know {fate}: {unknown}."
    unscored = _outside(selection, {label for _, label in evidence.scores})
    if unscored and settings.needs_scores and not evidence.model:
        yield f"Rows whose {target} has no word scores cannot be picked: {unscored}."
    if doubted := sum(each.trust is not None and each.trust < TRUSTED for each in reasons):
        yield f"The pool has too few trusted rows, so the last {doubted:,} picks have doubtful labels. Check them."
    if any(each.traffic for each in reasons):
        if not evidence.train:
            yield "With train=, the picks would avoid out-of-scope rows and what the training rows already cover."
        elif evidence.encoder is None:
            yield "Texts were compared by the model's embeddings. selection.encoder=auto tells scope more surely."
    if settings.needs_n and len(selection.picks) < n:
        if not settings.needs_scores:
            cause = "the pool has no more"
        elif evidence.scores:
            cause = "no other row holds a word that has a score in its class"
        else:
            cause = "there are no word scores, as when the model makes no validation errors"
        yield f"Fewer picks than the {n:,} asked for: {cause}."


def duplicates(selection: Selection) -> Iterator[str]:
    if selection.known:
        yield f"Skipped as settled, or as duplicates of training, validation or test rows: {selection.known:,}."
    if selection.repeated:
        yield f"Skipped as duplicates of earlier pool rows: {selection.repeated:,}."


def group_lines(selection: Selection) -> Iterator[str]:
    if selection.groups:
        yield "Groups of similar requests that no intent seems to handle:"
    yield from (f"  {group.number}. {group}" for group in selection.groups[:_GROUPS_SHOWN])
    if (more := len(selection.groups) - _GROUPS_SHOWN) > 0:
        yield f"  The page has {more} more."


def _traffic(selection: Selection) -> Iterator[str]:
    reasons, total = [pick.reasons for pick in selection.picks], selection.labels.total()
    copies = sum(each.count or 1 for each in reasons)
    if any(each.traffic for each in reasons):
        similar = sum(max(each.traffic or 1, each.count or 1) for each in reasons)
        yield (
            f"The picks speak for {min(similar / total, 1):.1%} of the traffic: {copies / total:.1%} are the picks and "
            "their copies, and the rest are requests much like them."
        )
    elif selection.repeated and reasons:
        yield f"The picks and their copies are {copies / total:.1%} of the traffic."


def _outside(selection: Selection, classes: Collection[str]) -> str:
    """The pool's other classes, commonest first, with their numbers of rows."""
    known = {None, "", *classes}
    others = [f"{label} ({rows:,})" for label, rows in selection.labels.most_common() if label not in known]
    return ", ".join(others[:8]) + (f" and {len(others) - 8:,} more" if len(others) > 8 else "")
