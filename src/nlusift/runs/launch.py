"""`map` over Hydra's launcher plugins: in this process, in joblib's workers, or as a Slurm array."""

import functools
import logging
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from pydantic import PositiveInt

from nlusift.config.compose import Composer, build
from nlusift.config.overrides import Value
from nlusift.errors import UserError
from nlusift.settings import Settings

T = TypeVar("T")
R = TypeVar("R")

# Hydra is to write no files, change no directory and leave logging as it is.
_QUIET = [
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
    "hydra.output_subdir=null",
    "hydra.job.chdir=false",
    "hydra.job.name=nlusift",
    "hydra.sweep.dir=.",
    "hydra.sweep.subdir=.",
]


class LaunchError(UserError):
    """The launcher lost a job, as when the system kills a worker."""


class Launcher(Settings):
    """One item after another, in this process."""

    PLUGIN: ClassVar[str] = "basic"

    name: str = "basic"

    @property
    def threads(self) -> int | None:
        """Each worker's share of the cores, or None where it has the machine to itself."""
        return None

    def map(self, function: Callable[[T], R], items: Sequence[T], logs: Path = Path("outputs/slurm")) -> list[R]:
        """`function(item)` for every item, in order. All are tried; the first error among them is then raised.

        Other processes get both by pickle. Slurm passes them through `logs`, which every node must see.
        """
        if not items:
            return []
        task = functools.partial(_call, function, list(items), os.getpid(), Path.cwd())
        outcomes = [job.return_value for job in self._launch(task, len(items), logs)]
        for _, error in outcomes:
            if error is not None:
                raise error
        return [result for result, _ in outcomes]

    def _launch(self, task: Callable[[DictConfig], Any], count: int, logs: Path) -> Sequence[Any]:
        return self._through_plugin(task, count, {})

    def _through_plugin(
        self, task: Callable[[DictConfig], Any], count: int, parameters: Mapping[str, Any]
    ) -> Sequence[Any]:
        loader = Composer().loader
        config = loader.load_configuration(None, [f"hydra/launcher={self.PLUGIN}", *_QUIET], RunMode.MULTIRUN)
        for key, value in parameters.items():
            OmegaConf.update(config, f"hydra.launcher.{key}", value, force_add=True)
        plugin = Plugins.instance().instantiate_launcher(HydraContext(loader, Callbacks()), task, config)
        return plugin.launch([[f"+item={index}"] for index in range(count)], initial_job_idx=0)


class JoblibLauncher(Launcher):
    PLUGIN = "joblib"

    n_jobs: PositiveInt = 2

    @property
    def threads(self) -> int:
        import joblib

        return max(1, int(joblib.cpu_count()) // self.n_jobs)

    def _launch(self, task: Callable[[DictConfig], Any], count: int, logs: Path) -> Sequence[Any]:
        from concurrent.futures.process import BrokenProcessPool

        try:
            return self._through_plugin(task, count, {"n_jobs": self.n_jobs, "batch_size": "1"})
        except BrokenProcessPool:
            raise LaunchError(
                "A worker was killed, most often for lack of memory; run again with a smaller launcher.n_jobs=."
            ) from None


class SlurmLauncher(Launcher):
    """The fields are those of Hydra's submitit plugin."""

    PLUGIN = "submitit_slurm"

    timeout_min: PositiveInt = 1440
    cpus_per_task: PositiveInt = 2
    gpus_per_node: PositiveInt | None = None
    mem_gb: PositiveInt | None = None
    partition: str | None = None
    account: str | None = None
    qos: str | None = None
    constraint: str | None = None
    gres: str | None = None
    array_parallelism: PositiveInt = 256
    max_num_timeout: int = 3
    setup: list[str] | None = None
    additional_parameters: dict[str, str] = {}

    @property
    def threads(self) -> int:
        return self.cpus_per_task

    def _launch(self, task: Callable[[DictConfig], Any], count: int, logs: Path) -> Sequence[Any]:
        import submitit
        from submitit.core.utils import FailedSubmissionError, UncompletedJobError

        if submitit.SlurmExecutor.affinity() < 0:
            raise UserError("launcher=slurm needs Slurm's commands, which this machine lacks; use launcher=joblib.")
        logs.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=logs, prefix="array-")).absolute()
        parameters = {**self.model_dump(exclude={"name"}), "submitit_folder": str(folder)}
        try:
            return self._through_plugin(task, count, parameters)
        except (FailedSubmissionError, UncompletedJobError) as error:
            # The plugin gives up at the first lost job, while the others are still running.
            submitted = [path.name.removesuffix("_submitted.pkl") for path in folder.glob("*_submitted.pkl")]
            for job_id in submitted:
                submitit.SlurmJob(folder, job_id).wait()
            cause = f"lost a job, whose log is in {folder}" if submitted else f"refused the jobs: {error}"
            raise LaunchError(f"Slurm {cause}") from None


def choose_launcher(values: Mapping[str, Value], composer: Composer | None = None) -> Launcher:
    """The launcher that `{"launcher": "joblib", "launcher.n_jobs": "4"}` asks for; other keys are ignored."""
    own = {key: value for key, value in values.items() if key.partition(".")[0] == "launcher"}
    if own.get("launcher") == SlurmLauncher.PLUGIN:
        own["launcher"] = "slurm"
    return build((composer or Composer()).compose(own), "launcher", Launcher)


def _call(
    function: Callable[[T], R], items: Sequence[T], parent: int, folder: Path, config: DictConfig
) -> tuple[R | None, Exception | None]:
    if os.getpid() != parent:
        os.chdir(folder)  # joblib keeps its workers from one call to the next
        if not (logger := logging.getLogger("nlusift")).handlers:
            logger.addHandler(logging.StreamHandler())
            logger.setLevel(logging.INFO)
    try:
        return function(items[config.item]), None
    except Exception as error:  # Hydra would announce it with overrides that the user never typed.
        return None, error
