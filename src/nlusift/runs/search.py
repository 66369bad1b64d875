"""`hydra/sweeper=optuna`: a search for the settings that score best on the validation rows."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hydra.core.override_parser.types import IntervalSweep, RangeSweep
from hydra.errors import HydraException
from hydra.utils import instantiate
from omegaconf import OmegaConf
from pydantic import PositiveInt, field_validator

from nlusift.atomic import atomic
from nlusift.config.overrides import Axes, Overrides, Value, as_word, read_value, typed
from nlusift.errors import UserError
from nlusift.runs.record import Record
from nlusift.settings import Settings, suggest

if TYPE_CHECKING:
    from optuna import Trial

RESULTS_FILE = "optimization_results.yaml"

_LOWER_IS_BETTER = ("semer", "ece", "error", "defect", "loss", "brier")


class SearchSettings(Settings):
    optimized_metric: str = "intent_acc"
    direction: Literal["minimize", "maximize"] | None = None
    """By default, the way in which the metric gets better."""
    n_trials: PositiveInt
    n_jobs: PositiveInt
    """Trials that are chosen together, and which a launcher may run side by side."""
    storage: str | None
    study_name: str | None
    sampler: dict[str, Any]

    @field_validator("optimized_metric")
    @classmethod
    def _on_validation(cls, metric: str) -> str:
        part, _, name = metric.rpartition("/")
        if part not in ("", "val", "valid"):
            raise ValueError(
                f"optimized_metric={metric}: settings that are tuned on a test set make its scores too good. "
                f"Use valid/{name}."
            )
        return name


@dataclass(frozen=True)
class Best:
    metric: str
    value: float
    trial: int
    params: dict[str, Any]

    def __str__(self) -> str:
        words = " ".join(as_word(key, value) for key, value in self.params.items())
        return f"Best on validation: trial {self.trial}, {self.metric} {self.value:.4f}, with {words}"

    def write(self, folder: Path) -> None:
        content = {"name": "optuna", "best_params": self.params, "best_value": self.value, "metric": self.metric}
        with atomic(folder / RESULTS_FILE) as draft:
            OmegaConf.save({**content, "best_trial": self.trial}, draft)


class Search:
    """Every key with several values is searched, but for the seed: a trial's score is the mean over the seeds."""

    def __init__(self, settings: SearchSettings, words: Overrides, first: Mapping[str, Value]) -> None:
        self.settings, self._words = settings, words
        self._keys = [key for key, values in words.axes.items() if len(values) != 1 and key != "seed"]
        if not self._keys:
            raise UserError("hydra/sweeper=optuna needs something to search, such as 'model.lr=interval(1e-4,1e-2)'.")
        self.example = self._with({key: [first[key]] for key in self._keys})
        """The axes of a trial that could be tried."""

    @property
    def description(self) -> str:
        """What tells this search from another that starts alike. More trials go on with the same one."""
        functions = [function.input_line for function in self._words.functions.values()]
        return str([self.settings.model_dump(exclude={"n_trials"}), self._words.axes, functions])

    def run(self, evaluate: Callable[[Mapping[int, Axes]], Mapping[int, Sequence[Record]]]) -> Best | None:
        """`evaluate` runs the jobs of some trials. None if no trial finished."""
        import optuna

        settings, metric = self.settings, self.settings.optimized_metric
        lower = any(word in metric for word in _LOWER_IS_BETTER)
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        try:
            sampler = instantiate(settings.sampler)
        except HydraException as error:
            raise UserError(f"hydra.sweeper.sampler cannot be made: {error.__cause__ or error}") from None
        study = optuna.create_study(
            storage=settings.storage,
            study_name=settings.study_name,
            sampler=sampler,
            direction=settings.direction or ("minimize" if lower else "maximize"),
            load_if_exists=True,
        )
        for done in range(0, settings.n_trials, settings.n_jobs):
            trials = [study.ask() for _ in range(min(settings.n_jobs, settings.n_trials - done))]
            records = evaluate({trial.number: self._axes(trial) for trial in trials})
            for trial in trials:
                if all(record.status == "finished" for record in records[trial.number]):
                    study.tell(trial, statistics.fmean(self._score(record) for record in records[trial.number]))
                else:
                    study.tell(trial, state=optuna.trial.TrialState.FAIL)
        if not any(trial.value is not None for trial in study.trials):
            return None
        params = {key: typed(value) for key, value in study.best_params.items()}
        return Best(f"valid/{metric}", study.best_value, study.best_trial.number, params)

    def _axes(self, trial: "Trial") -> Axes:
        return self._with({key: [read_value(str(self._suggest(trial, key)))] for key in self._keys})

    def _with(self, chosen: Axes) -> Axes:
        return {**self._words.axes, **chosen, "split.keep_valid": ["true"]}

    def _suggest(self, trial: "Trial", key: str) -> object:
        sweep = self._words.functions[key].value() if key in self._words.functions else None
        if isinstance(sweep, IntervalSweep):
            if isinstance(sweep.start, int) and isinstance(sweep.end, int):
                return trial.suggest_int(key, sweep.start, sweep.end, log="log" in sweep.tags)
            return trial.suggest_float(key, float(sweep.start or 0), float(sweep.end or 0), log="log" in sweep.tags)
        if isinstance(sweep, RangeSweep) and all(isinstance(end, int) for end in (sweep.start, sweep.stop, sweep.step)):
            steps = [int(str(value)) for value in self._words.axes[key]]
            return trial.suggest_int(key, min(steps), max(steps), step=abs(int(sweep.step)))
        return trial.suggest_categorical(key, [as_word("", value)[1:] for value in self._words.axes[key]])

    def _score(self, record: Record) -> float:
        if (metric := self.settings.optimized_metric) not in record.valid_metrics:
            raise UserError(f"There is no validation metric {metric}; {suggest(metric, record.valid_metrics)}")
        return record.valid_metrics[metric]
