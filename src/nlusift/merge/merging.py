"""A merge from start to end: read, plan, draft and check every file, and only then put them in place."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nlusift.data.duplicates import dedup_key
from nlusift.data.formats import Columns, expand, format_of, left_behind, write_utterances
from nlusift.data.labels import is_out_of_scope
from nlusift.data.utterance import Utterance
from nlusift.merge.answers import Answer, read_answers, with_edits_found
from nlusift.merge.dataset import Change, Dataset, Drafts, keys_once_stored
from nlusift.merge.destination import Destination
from nlusift.merge.intents import resolve_intents
from nlusift.merge.plan import Plan, for_testing, plan_changes
from nlusift.merge.settled import read_settled, remember, settled_path, settled_row
from nlusift.merge.summary import Merged
from nlusift.merge.templates import plan_templates
from nlusift.outputs import keeping_previous


def merge_answers(
    train: Sequence[Path],
    answers: Sequence[Path],
    destination: Destination,
    columns: Columns,
    *,
    new_intents: Sequence[str] = (),
    test: Path | None = None,
    test_share: float = 0.0,
) -> Merged:
    data, settled = Dataset(train, columns), read_settled(train)
    tests = Dataset(expand(test), columns) if test and test.exists() else None
    before = [each.row for each in data.stored]
    given, blank, unread = read_answers(answers, columns)
    if any(map(is_out_of_scope, new_intents)):
        given += [Answer("an earlier merge", Utterance(row.text, row.intent)) for row in _of(settled, "out_of_scope")]
    resolved, doubtful = resolve_intents(with_edits_found(given, before), {row.intent for row in before}, new_intents)
    plan, test_plan = _plans(resolved, data, tests, settled, test_share)

    with tempfile.TemporaryDirectory() as scratch:
        test_drafts = _drafts(test_plan, tests, Path(scratch)) if tests else Drafts()
        if destination.out and not destination.source:
            drafts, changes = Drafts(), plan.changes
            with keeping_previous(destination.out):
                write_utterances(data.rows_after(changes), destination.out)
            left_behind(train)
        else:
            drafts = _drafts(plan, data, Path(scratch))
            changes = [change for change in plan.changes if change not in drafts.refused and drafts.files]
            destination.commit(drafts.files)
        Destination().commit(test_drafts.files)
    tested = [change for change in test_plan.changes if change not in test_drafts.refused]
    new_tests = [change.new for change in tested if change.new and not change.old]
    if test and new_tests and not tests:
        write_utterances(sorted(new_tests, key=lambda row: row.intent or ""), test)

    refused = drafts.refused | test_drafts.refused
    memory = settled_path(destination.of(data.main))
    to_remember = [*plan.settled, *test_plan.settled, *(settled_row(row.text, "test") for row in new_tests)]
    remember(memory, settled, to_remember)

    verdicts = Counter(answer.verdict for answer in resolved)
    intents, after = {row.intent for row in before}, Counter(row.intent or "" for row in data.rows_after(changes))
    corrected = [change.old.row.intent != change.new.intent for change in changes if change.old and change.new]
    return Merged(
        files=[whole] if (whole := destination.out or destination.source) else list(train),
        added=sum(change.old is None for change in changes),
        relabelled=sum(corrected),
        edited=corrected.count(False),
        removed=sum(change.new is None for change in changes),
        agreed=plan.agreed + test_plan.agreed,
        blank=blank,
        skipped=verdicts["skipped"],
        out_of_scope=verdicts["out_of_scope"],
        new_intents=Counter({intent: rows for intent, rows in after.items() if intent and intent not in intents}),
        lost_intents=sorted(intent for intent in intents if intent and intent not in after),
        held=[*unread, *doubtful, *plan.held, *test_plan.held, *map(_refusal, refused, refused.values())],
        slots_lost=drafts.slots_lost + test_drafts.slots_lost,
        test=test,
        added_to_test=len(new_tests),
        corrected_in_test=len(tested) - len(new_tests),
        memory=memory if memory.exists() else None,
        is_rasa=format_of(data.main).name.startswith("Rasa"),
    )


def _plans(
    answers: Sequence[Answer], data: Dataset, tests: Dataset | None, settled: Sequence[Utterance], share: float
) -> tuple[Plan, Plan]:
    """The plans for the training data and the test set. A text once put in the test set is never trained on."""
    stored = tests.stored if tests else []
    in_tests = {dedup_key(each.row.text) for each in stored}
    held_out = in_tests | {dedup_key(row.text) for row in _of(settled, "test")}
    if held_out:
        held_out -= {dedup_key(each.row.text) for each in data.stored}
    keys = [{dedup_key(answer.asked), *keys_once_stored(answer.row)} for answer in answers]
    training = [answer for answer, own in zip(answers, keys, strict=True) if not own & held_out]
    testing = [answer for answer, own in zip(answers, keys, strict=True) if own & held_out & in_tests]
    plan, test_plan = plan_changes(training, data.stored), plan_changes(testing, stored)
    test_plan.agreed += len(answers) - len(training) - len(testing)
    moved = set(for_testing([change for change in plan.changes if not change.old], data.stored, share))
    test_plan.changes += [change for change in plan.changes if change in moved]
    plan.changes = [change for change in plan.changes if change not in moved]
    return plan, test_plan


def _drafts(plan: Plan, data: Dataset, scratch: Path) -> Drafts:
    slots_lost = plan_templates(plan, data)
    drafts = data.drafts(plan.changes, scratch)
    drafts.slots_lost += slots_lost
    return drafts


def _of(settled: Sequence[Utterance], outcome: str) -> list[Utterance]:
    return [row for row in settled if row.extra.get("answer") == outcome]


def _refusal(change: Change, cause: str) -> str:
    return change.answer.held(f"is left out. {cause}")
