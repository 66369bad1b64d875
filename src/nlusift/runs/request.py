"""The words of `run` or `reproduce`, sorted into what is for the command, for Hydra and for each job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from hydra.core.override_parser.types import Glob, IntervalSweep

from nlusift.config.compose import Composer
from nlusift.config.hydra_app import OPTUNA, printed_by_hydra
from nlusift.config.overrides import Axes, Overrides, Value
from nlusift.errors import UserError
from nlusift.runs.config import Origin, RunConfig
from nlusift.runs.expand import parse_config
from nlusift.runs.jobs import Job, default_name
from nlusift.runs.launch import Launcher, choose_launcher, launcher_overrides
from nlusift.runs.search import Search, SearchSettings
from nlusift.settings import Settings

_HYDRA_KEYS = ("hydra/sweeper", "hydra.sweeper.", "hydra.mode", "hydra.job.name")
_HYDRAS_OWN_DIRS = ("outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}", "multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}")


class Options(Settings):
    """The keys that belong to the command, and not to each job. A config may give them too."""

    out: Path | None = None
    store: Path | None = None
    dry_run: bool = False
    optimized_metric: str | None = None


class Flags(Settings):
    config_dir: Path | None = None
    config_name: str | None = None
    cfg: Literal["job", "hydra", "all"] | None = None
    package: str | None = None
    resolve: bool = False
    info: str | None = None


O = TypeVar("O", bound=Options)  # noqa: E741


@dataclass(frozen=True)
class Request(Generic[O]):
    options: O
    flags: Flags
    composer: Composer
    launcher: Launcher
    axes: Axes
    """The jobs' overrides. In a search, they hold one value of each key that is searched."""
    multirun: bool
    search: Search | None
    for_hydra: Mapping[str, Value]

    @property
    def prints_only(self) -> bool:
        return bool(self.flags.cfg or self.flags.info)

    def printed(self, jobs: Sequence[Mapping[str, Value]]) -> str:
        """Hydra's answer to `--cfg` or `--info`, for the first of the jobs' overrides."""
        values = jobs[0]
        try:
            parse_config(self.composer.compose(values), Origin())
        except UserError as error:
            if not str(error).endswith("is required."):  # Hydra shows a missing value as ???.
                raise
        flags = self.flags
        words = self.composer.hydra_words({**values, **self.for_hydra, **launcher_overrides(self.launcher)})
        words += [f"--config-name={self.composer.name}", f"--cfg={flags.cfg}" if flags.cfg else f"--info={flags.info}"]
        if flags.package:
            words.append(f"--package={flags.package}")
        if flags.resolve:
            words.append("--resolve")
        text = printed_by_hydra(words, self.composer.folders)
        return text if len(jobs) == 1 else f"# The first of {len(jobs):,} jobs.\n{text}"

    def default_name(self, jobs: Sequence[Job]) -> str:
        return default_name(jobs, *([self.search.description] if self.search else []))


def read_request(words: Overrides, kind: type[O]) -> Request[O]:
    flags = Flags.parse(words.take(*Flags.model_fields), prefix="--")
    if (flags.resolve or flags.package) and not flags.cfg:
        raise UserError("--resolve and --package say how to print a config; add --cfg job.")
    composer = Composer(flags.config_dir, flags.config_name)
    for_hydra = _hydra_keys(words)
    for_launcher = words.take(*(key for key in list(words.axes) if key.partition(".")[0] == "launcher"))
    given = words.take(*kind.model_fields)
    _expand_globs(words, composer)

    hydra = composer.hydra_node(
        {key: value for key, value in _first(words).items() if composer.is_group(key)} | for_hydra
    )
    sweeper = dict(hydra["sweeper"])
    searches = hydra["runtime"]["choices"]["hydra/sweeper"] == OPTUNA
    words.multirun |= searches or "MULTIRUN" in str(hydra["mode"]).upper()
    for key, text in (sweeper.pop("params", None) or {}).items():
        if words.multirun and key.lstrip("+") not in words.axes:
            words.add(key.lstrip("+"), str(text))
    _expand_globs(words, composer)
    if not searches and (key := next((key for key, values in words.axes.items() if not values), None)):
        raise UserError(f"{key}= is an interval, which only a search can try; add hydra/sweeper=optuna.")
    if not words.multirun and (key := next((key for key, values in words.axes.items() if len(values) > 1), None)):
        raise UserError(f"{key}= has several values; add -m to sweep over them.")

    first = _first(words)
    composer.check_keys(first | given, [*RunConfig.model_fields.keys() - {"origin"}, "launcher", *kind.model_fields])
    configured = composer.compose(first, resolve=False)
    values = {key: configured[key] for key in kind.model_fields if key in configured} | given
    folder = hydra["sweep" if words.multirun else "run"]["dir"]
    if folder not in _HYDRAS_OWN_DIRS:
        values.setdefault("out", folder)
    options = kind.parse(composer.resolved(values, first, hydra))

    search, axes = None, words.axes
    if searches:
        known = {key: value for key, value in sweeper.items() if key in SearchSettings.model_fields}
        known["direction"] = getattr(known["direction"], "name", known["direction"])
        if options.optimized_metric:
            known["optimized_metric"] = options.optimized_metric
        search = Search(SearchSettings.parse(known, prefix="hydra.sweeper."), words, first)
        axes = search.example
    launcher = choose_launcher(first | for_launcher, composer, hydra)
    return Request(options, flags, composer, launcher, axes, words.multirun, search, for_hydra)


def _hydra_keys(words: Overrides) -> dict[str, Value]:
    taken = words.take(*(key for key in list(words.axes) if key.startswith(("hydra.", "hydra/"))))
    for key, value in list(taken.items()):
        if key.startswith("hydra.sweeper.params."):
            words.add(key.removeprefix("hydra.sweeper.params."), str(taken.pop(key)))
        elif key == "hydra/sweeper" and value not in ("basic", OPTUNA):
            raise UserError(f"There is no sweeper {value}; choose from basic, {OPTUNA}.")
        elif not key.startswith(_HYDRA_KEYS) and (key, str(value).lower()) != ("hydra.job.chdir", "false"):
            raise UserError(
                f"{key} has no effect here: nlusift names each job's folder, and leaves logging and the working folder "
                "alone. It takes hydra.run.dir, hydra.sweep.dir, hydra/launcher, hydra/sweeper and --config-dir."
            )
    return taken


def _expand_globs(words: Overrides, composer: Composer) -> None:
    for key, function in words.functions.items():
        if isinstance(glob := function.value(), Glob) and not words.axes.get(key, True):
            options = composer.options(key) if composer.is_group(key) else []
            if not (names := glob.filter(options)):
                raise UserError(f"{function.input_line} matches no config; glob() chooses among a group's configs.")
            words.axes[key] = list(names)


def _first(words: Overrides) -> dict[str, Any]:
    """The first value of each key; of an interval, its start."""
    first: dict[str, Any] = {key: values[0] for key, values in words.axes.items() if values}
    for key, function in words.functions.items():
        if isinstance(interval := function.value(), IntervalSweep):
            first[key] = str(interval.start)
    return first
