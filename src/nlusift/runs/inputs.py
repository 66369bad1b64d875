"""A job's rows and their hashes. Reading a corpus can take longer than a small fit, so a command's jobs share one."""

import itertools
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from nlusift.data.corpus import Corpus
from nlusift.data.splits import Split
from nlusift.data.utterance import fingerprint
from nlusift.runs.config import RunConfig

_SPLITS_HELD = 32


@dataclass(frozen=True)
class Inputs:
    data: Split
    hashes: dict[str, str]
    """Of the texts and labels of each part, and of the whole `corpus`."""
    sizes: dict[str, int]
    notes: list[str]

    @cached_property
    def whole_hashes(self) -> dict[str, str]:
        """Of the pool and the test sets, with the fields that pass through into picks and predictions."""
        return {
            name: fingerprint(rows, extra=True) for name, rows in {"pool": self.data.pool, **self.data.tests}.items()
        }


@dataclass
class _Loaded:
    corpus: Corpus
    splits: dict[tuple[str, bool, int], Inputs] = field(default_factory=dict)

    @cached_property
    def hash(self) -> str:
        return corpus_hash(self.corpus)


def corpus_hash(corpus: Corpus) -> str:
    return fingerprint(itertools.chain(corpus.train, corpus.valid, corpus.pool or (), *corpus.tests.values()))


_LATEST: dict[tuple[str, str], _Loaded] = {}
"""The process's last corpus. It is here and not in the reader, of which a launcher sends each job a copy."""


@dataclass(frozen=True)
class Reader:
    """One for each command, so that the next command sees a file that was edited meanwhile."""

    command: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        _LATEST.clear()

    def inputs(self, config: RunConfig) -> Inputs:
        dataset = self.command, config.dataset.model_dump_json()
        if (loaded := _LATEST.get(dataset)) is None:
            _LATEST.clear()
            loaded = _LATEST[dataset] = _Loaded(config.dataset.load())
        if (key := (config.split.model_dump_json(), config.needs_validation, config.seed)) not in loaded.splits:
            if len(loaded.splits) == _SPLITS_HELD:
                loaded.splits.popitem()  # seeds come round in turn, so the latest is the last to be needed again
            loaded.splits[key] = _inputs(loaded, config)
        return loaded.splits[key]


def _inputs(loaded: _Loaded, config: RunConfig) -> Inputs:
    data = config.split.draw(loaded.corpus, config.seed, needs_validation=config.needs_validation)
    notes = [*loaded.corpus.notes, *data.notes]
    parts = {"base": data.base, "pool": data.pool, "valid": data.valid, **data.tests}
    parts |= {"explained": data.explained} if data.explained else {}
    parts |= {"answers": data.answers} if data.answers else {}
    hashes = {name: fingerprint(rows) for name, rows in parts.items()} | {"corpus": loaded.hash}
    if config.split.noise:
        notes.append(f"Simulated noise: {config.split.noise:.0%} of the pool has a confusable wrong label.")
    return Inputs(data, hashes, {name: len(rows) for name, rows in parts.items()}, notes)
