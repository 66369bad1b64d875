"""What a merge did, and what to do next."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class Merged:
    files: list[Path]
    """The merged training data."""
    added: int
    relabelled: int
    edited: int
    """Rows whose text or slots were corrected."""
    removed: int
    agreed: int
    """Answers that the data held already."""
    blank: int
    """Rows of the answers' files that have no answer."""
    skipped: int
    out_of_scope: int
    """Out-of-scope rows for which the training data has no intent."""
    new_intents: Counter[str]
    lost_intents: list[str]
    held: list[str]
    """A sentence for each answer that was not merged, with its place and the way out."""
    slots_lost: int
    test: Path | None
    added_to_test: int
    corrected_in_test: int
    memory: Path | None
    """The file that remembers the settled texts which the training data does not hold."""
    is_rasa: bool

    def __repr__(self) -> str:
        return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in self._lines())

    def _lines(self) -> Iterator[str]:
        done = _counted(added=self.added, relabelled=self.relabelled, edited=self.edited, removed=self.removed)
        train = ",".join(map(str, self.files))
        yield f"{train}: {done or 'no row has changed'}."
        if tested := _counted(added=self.added_to_test, corrected=self.corrected_in_test):
            yield f"{self.test}: {tested}."
        if others := _counted(already_there=self.agreed, skipped=self.skipped, without_an_answer=self.blank):
            yield f"Other rows: {others}."
        if self.blank and not (done or tested or self.agreed or self.skipped or self.out_of_scope or self.held):
            yield "No row has an answer. Fill in the intent column, or name yours with columns.intent=NAME/intent."
        if self.new_intents:
            names = ", ".join(f"{name} ({rows})" for name, rows in self.new_intents.most_common())
            yield f"New intents: {names}." + (" List them in the domain, and give each a rule." if self.is_rasa else "")
        if self.lost_intents:
            yield f"Intents left without rows: {', '.join(self.lost_intents)}."
        if self.out_of_scope:
            yield (
                f"Out of scope: {self.out_of_scope:,}, set aside since the training data has no intent for them. "
                "To train on them, add new_intents=out_of_scope."
            )
        if self.slots_lost:
            yield f"Rows with slots for which the file has no place: {self.slots_lost:,}. Those slots are left out."
        if self.memory:
            yield f"{self.memory} lists the settled texts, so that they do not come up again."
        if self.held:
            yield f"Not merged: {len(self.held):,}. Correct these and merge again; the others will not be repeated."
            yield from (f"  {sentence}" for sentence in self.held[:_SHOWN])
            yield from [f"  and {len(self.held) - _SHOWN:,} more."] if len(self.held) > _SHOWN else []
        if done:
            files = {"train": train} | ({"test": self.test} if self.test and self.test.exists() else {})
            settings = " ".join(f"dataset.{part}={shlex.quote(str(path))}" for part, path in files.items())
            yield f"Next, train on it: nlusift run dataset=files {settings} out=outputs/new"
            yield "Then compare it with the last model on one test set: nlusift compare OLD outputs/new gold=TEST"


def _counted(**counts: int) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items() if count)
