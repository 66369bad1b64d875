"""`map` over Hydra's launcher plugins: in this process, in joblib's workers, or as a Slurm array."""

import functools
import logging
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar, cast

from hydra.core.plugins import Plugins
from hydra.experimental.callback import Callback
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from pydantic import Field, PositiveInt

from nlusift.config.compose import Composer, build, target
from nlusift.config.hydra_app import config_loader
from nlusift.config.overrides import Value, typed
from nlusift.errors import UserError
from nlusift.settings import Settings, flatten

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
    """Hydra's launcher of this name. `basic` takes one item after another, in this process."""

    PLUGIN: ClassVar[str | None] = None

    name: str = "basic"
    parameters: dict[str, Any] = {}
    """The other settings of Hydra's plugin."""

    @property
    def plugin(self) -> str:
        return self.PLUGIN or self.name

    @property
    def plugin_settings(self) -> dict[str, Any]:
        return {**self.model_dump(exclude={"name", "parameters"}), **self.parameters}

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
        logs_there = {"submitit_folder": str(logs.absolute() / "%j")} if self.plugin.startswith("submitit") else {}
        return self._through_plugin(task, count, logs_there)

    def _through_plugin(
        self, task: Callable[[DictConfig], Any], count: int, parameters: Mapping[str, Any]
    ) -> Sequence[Any]:
        loader = config_loader([])
        config = loader.load_configuration(None, [f"hydra/launcher={self.plugin}", *_QUIET], RunMode.MULTIRUN)
        for key, value in {**self.plugin_settings, **parameters}.items():
            OmegaConf.update(config, f"hydra.launcher.{key}", value, force_add=True)
        context = HydraContext(loader, cast(Any, Callback()))  # no callback has anything to do
        plugin = Plugins.instance().instantiate_launcher(context, task, config)
        return plugin.launch([[f"+item={index}"] for index in range(count)], initial_job_idx=0)


class JoblibLauncher(Launcher):
    PLUGIN = "joblib"

    n_jobs: PositiveInt | Annotated[int, Field(ge=-1, le=-1)] = 2
    """-1 is one for each core."""

    @property
    def threads(self) -> int:
        import joblib

        return max(1, int(joblib.cpu_count()) // self.n_jobs)

    def _launch(self, task: Callable[[DictConfig], Any], count: int, logs: Path) -> Sequence[Any]:
        from concurrent.futures.process import BrokenProcessPool

        try:
            return self._through_plugin(task, count, {"batch_size": "1", **self.parameters})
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
        try:
            return self._through_plugin(task, count, {"submitit_folder": str(folder)})
        except (FailedSubmissionError, UncompletedJobError) as error:
            # The plugin gives up at the first lost job, while the others are still running.
            submitted = [path.name.removesuffix("_submitted.pkl") for path in folder.glob("*_submitted.pkl")]
            for job_id in submitted:
                submitit.SlurmJob(folder, job_id).wait()
            cause = f"lost a job, whose log is in {folder}" if submitted else f"refused the jobs: {error}"
            raise LaunchError(f"Slurm {cause}") from None


def choose_launcher(
    values: Mapping[str, Value], composer: Composer | None = None, hydra: Mapping[str, Any] | None = None
) -> Launcher:
    """The launcher that `{"launcher": "joblib", "launcher.n_jobs": "4"}` asks for, or else the `hydra` node."""
    composer = composer or Composer()
    given = dict(values)
    if hydra and "launcher" not in given and (name := hydra["runtime"]["choices"]["hydra/launcher"]) != "basic":
        usual = flatten(_plugin_defaults(name, composer))
        changed = {key: value for key, value in flatten(hydra["launcher"]).items() if usual.get(key) != value}
        given = {"launcher": name, **{f"launcher.{key}": value for key, value in changed.items()}, **given}
    if given.get("launcher") == SlurmLauncher.PLUGIN:
        given["launcher"] = "slurm"
    name = given.get("launcher")
    if name not in composer.options("launcher") and name in composer.options("hydra/launcher"):
        given |= {"launcher": "basic", "launcher.name": name}
    composed = composer.compose(given)
    node = composed.setdefault("launcher", {"_target_": f"{__name__}.{Launcher.__name__}"})
    kind = target(composed, "launcher", Launcher)
    if others := node.keys() - {"_target_", *kind.model_fields}:
        offered = _plugin_defaults(kind.PLUGIN or node["name"], composer)
        node["parameters"] = {key: typed(node.pop(key)) for key in others if key in offered}
    return build(composed, "launcher", Launcher)


def launcher_overrides(launcher: Launcher) -> dict[str, Any]:
    """The launcher in Hydra's own keys."""
    settings = {key: value for key, value in launcher.plugin_settings.items() if value not in (None, {})}
    return {"hydra/launcher": launcher.plugin, **{f"hydra.launcher.{key}": value for key, value in settings.items()}}


def _plugin_defaults(name: str, composer: Composer) -> dict[str, Any]:
    config = composer.loader.load_configuration(None, [f"hydra/launcher={name}"], RunMode.MULTIRUN)
    return cast(dict[str, Any], OmegaConf.to_container(config.hydra.launcher))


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
