"""What a stage is, what it is given, and what it adds to the record."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict

from nlusift.data.formats import read_utterances
from nlusift.data.splits import Split
from nlusift.data.utterance import Utterance
from nlusift.runs.config import RunConfig
from nlusift.runs.inputs import Inputs
from nlusift.runs.lightning import CHECKPOINTS_FOLDER, make_callbacks, make_loggers
from nlusift.runs.record import PICKS_FILE
from nlusift.runs.store import Store

if TYPE_CHECKING:
    from nlusift.models.protocol import Model

MODEL_FOLDER = "model"

Curve = list[dict[str, float]]


class Summary(BaseModel):
    """What a stage adds to the record. Details and notes add up; the other fields replace an earlier stage's."""

    model_config = ConfigDict(extra="forbid", defer_build=True, ser_json_inf_nan="constants")

    metrics: dict[str, dict[str, float]] = {}
    valid_metrics: dict[str, float] = {}
    useful_vocab: float | None = None
    details: dict[str, Any] = {}
    notes: list[str] = []
    curves: dict[str, Curve] = {}
    """Of each fit, by name. The last is that of the model which the stage leaves."""
    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}
    """With `versions`, of the process that computed the stage; the pipeline fills both."""

    def then(self, later: "Summary") -> "Summary":
        added = {"details": self.details | later.details, "notes": self.notes + later.notes}
        return self.model_copy(update={**later.model_dump(exclude_defaults=True), **added})


@dataclass(frozen=True)
class Plan:
    """What a stage's key is made from, before anything has run."""

    config: RunConfig
    inputs: Inputs
    keys: Mapping[str, str]
    """Of the earlier stages, by name."""
    model: str
    """The key of the latest stage that makes a model."""
    download: bool = True
    """False in a dry run, which fetches no encoder to learn its revision."""


@dataclass(frozen=True)
class Context:
    """What a stage works from."""

    config: RunConfig
    data: Split
    store: Store
    keys: Mapping[str, str]
    done: Mapping[str, Path]
    """The earlier stages' folders, by name."""
    out: Path
    """Its files end up in the run's folder, in place of an earlier stage's of the same name."""
    scratch: Path
    """Outlives an interruption, and goes when the stage is finished."""
    on_log: Callable[[str, Mapping[str, float]], None]
    """Takes a fit's name and the values of one step or epoch, as they come."""
    stage: str
    logs: Path
    """Where Lightning's loggers write. It is the run's and not the store's, since they change no result."""

    def fit_setup(self, name: str) -> dict[str, Any]:
        """The fields of `training.setup.Setup` for the stage's fit of a whole model."""
        config = self.config
        return {
            "name": name,
            "runtime": config.runtime,
            "scratch": self.scratch,
            "on_log": functools.partial(self.on_log, name),
            "trainer": config.trainer.arguments,
            "callbacks": make_callbacks(config.callbacks, self.out / CHECKPOINTS_FOLDER / self.stage),
            "loggers": make_loggers(config.logger, self.logs, self.stage),
            "ckpt_path": config.ckpt_path if not self.done and self.stage == name else None,
        }

    def model(self) -> "Model":
        """The latest model of the run so far."""
        from nlusift.models import checkpoint

        folder = next(path for path in reversed(list(self.done.values())) if (path / MODEL_FOLDER).is_dir())
        return checkpoint.load(folder, self.config.runtime)

    def rows(self, stage: str, file: str) -> list[Utterance]:
        path = self.done[stage] / file
        return read_utterances(path) if path.stat().st_size else []

    def training_rows(self) -> list[Utterance]:
        """The base set; after a selection also the picks, and the validation rows that only it needed."""
        if "select" not in self.done:
            return list(self.data.base)
        returned = () if self.unlearnt_valid() else self.data.spare_valid
        return [*self.data.base, *returned, *self.rows("select", PICKS_FILE)]

    def unlearnt_valid(self) -> Sequence[Utterance]:
        """The validation rows, unless they are among `training_rows`."""
        returned = "select" in self.done and self.data.spare_valid and not self.config.fits_need_validation
        return () if returned else self.data.valid


class Stage(ABC):
    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it when the stage's code changes its result."""
    makes_model: ClassVar[bool] = False

    @abstractmethod
    def depends_on(self, plan: Plan) -> Mapping[str, Any] | None:
        """All that decides the result (JSON values, `Settings` and earlier keys), or None to skip the stage."""

    @abstractmethod
    def compute(self, context: Context) -> Summary:
        """Fill `context.out`."""
