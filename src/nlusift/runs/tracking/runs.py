"""A job's W&B run, and the run that holds a sweep's table. Whatever goes wrong in W&B costs no result."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nlusift.runs.identity import digest
from nlusift.runs.jobs import Job, cell_name
from nlusift.runs.record import Cell, Record
from nlusift.runs.tracking.tables import job_tables, log_tables
from nlusift.runs.tracking_settings import TrackingSettings
from nlusift.settings import flatten

if TYPE_CHECKING:
    import polars as pl
    from wandb import Run

log = logging.getLogger(__name__)

_SUMMARY_FIGURES = ("mean", "sd", "paper", "diff_", "low_", "high_", "p_")


@dataclass(frozen=True)
class Board:
    """The folder whose `wandb/` takes the runs, and what W&B is told of the sweep."""

    root: Path
    single: bool = False
    title: str | None = None
    paper: Callable[[Record], Mapping[str, float]] | None = None
    """The paper's figures for a run, by `TEST_SET/METRIC`."""

    @property
    def name(self) -> str:
        return self.title or self.root.resolve().name

    @property
    def id(self) -> str:
        """Folders of one name in two places hold two sweeps."""
        return f"{self.name}-{digest(str(self.root.resolve()))[:6]}"


class Tracker:
    """The run starts with the first live value, or with a result that W&B lacks. So a repeat starts none."""

    def __init__(self, job: Job, board: Board) -> None:
        self.data: str | None = None
        """The corpus's hash, once it is known."""
        self._job, self._board, self._settings = job, board, job.config.tracking
        self._run: Run | None = None
        self._held: list[Mapping[str, float]] = []
        self._axes: set[str] = set()
        self._off = self._settings.name == "none"

    def log_values(self, values: Mapping[str, float], live: bool) -> None:
        """One step's or epoch's values, as `FIT/NAME`."""
        if not self._off:
            self._held.append(values)
            if live:
                with self._harmless():
                    self._flush()

    def finish(self, record: Record, folder: Path) -> None:
        if self._off:
            return
        with self._harmless():
            sent = _receipt(self._board, self._job.folder, [self._settings.model_dump(), record.outcome, self._group()])
            if self._run is not None or record.status == "failed" or not sent.exists():
                run = self._flush()
                run.summary.update(self._figures(record))
                run.config.update({"commit": record.versions.get("commit"), "command": record.command})
                run.notes = " ".join(record.notes)
                if record.status == "finished":
                    log_tables(run, job_tables(folder))
                self.close(failed=record.status == "failed")
                sent.touch()

    def close(self, *, failed: bool) -> None:
        if self._run is not None:
            run, self._run = self._run, None
            with self._harmless():
                run.finish(exit_code=int(failed))

    def _figures(self, record: Record) -> dict[str, Any]:
        scores = {**record.metrics, "valid": record.valid_metrics, "seconds": record.timings}
        scores["paper"] = dict(self._board.paper(record)) if self._board.paper else {}
        figures = {f"{part}/{name}": value for part, values in scores.items() for name, value in values.items()}
        details = flatten(record.details).items()
        figures |= {key.replace(".", "/"): value for key, value in details if isinstance(value, int | float)}
        return figures | record.model_dump(include={"status", "error", "useful_vocab"}, exclude_none=True)

    def _flush(self) -> "Run":
        if self._run is None:
            config = self._job.config
            values = flatten(config.model_dump(mode="json", exclude={"tracking"}))
            # W&B reads a dot as nesting, and cannot group by a nested key that is also a plain one.
            flat = {key.replace(".", "_"): value for key, value in values.items()} | self._job.cell.model_dump()
            flat["cell"] = self._group()
            self._run = _start(self._settings, self._board, self._job.folder, flat["cell"], "job", flat)
        held, self._held = self._held, []
        for row in held:
            for fit in {key.rpartition("/")[0] for key in row} - self._axes:
                if axis := next((key for key in (f"{fit}/step", f"{fit}/epoch") if key in row), None):
                    self._axes.add(fit)
                    self._run.define_metric(f"{fit}/*", step_metric=axis)
            self._run.log(dict(row))
        return self._run

    def _group(self) -> str:
        """The runs that differ in their seed alone, as in the report of their sweep."""
        sweep = None if self._board.single else self._board.id
        return f"{cell_name(self._job.cell)}-{digest([self._job.config.experiment.key, self.data, sweep])[:6]}"

    @contextlib.contextmanager
    def _harmless(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._off = True
            _warn(self._job.folder, error, self._settings)


def log_summary(settings: TrackingSettings, board: Board, summary: "pl.DataFrame", *, failed: bool) -> None:
    """Log the table, and its figures as scalars, unless that very table was logged to that place."""
    try:
        rows = summary.to_dicts()
        if not (sent := _receipt(board, "summary", [settings.model_dump(), rows])).exists():
            run = _start(settings, board, f"{board.name}-summary", "summary", "summary", {})
            log_tables(run, {"table": rows})
            run.summary.update(dict(scalar for row in rows for scalar in _scalars(row)))
            run.finish(exit_code=int(failed))
            sent.touch()
    except Exception as error:
        _warn("the table", error, settings)


def _scalars(row: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    cell = Cell(**{name: row[name] or None if name == "budget" else row[name] or "" for name in Cell.model_fields})
    label = " ".join(filter(None, [cell_name(cell), row.get("variant")])).replace(".", "_").replace("/", "_")
    for column, value in row.items():
        if column.startswith(_SUMMARY_FIGURES) and isinstance(value, int | float):
            yield f"{label}/{row['test_set']}/{row['metric']}/{column}", value


def _receipt(board: Board, name: str, content: object) -> Path:
    """The file that is there once W&B has this content."""
    (folder := board.root / "wandb" / "sent").mkdir(parents=True, exist_ok=True)
    return folder / digest([name, content])


def _start(settings: TrackingSettings, board: Board, name: str, group: str, kind: str, config: dict[str, Any]) -> "Run":
    import wandb

    # The record says what made a run, so W&B need not look at the machine.
    quiet = wandb.Settings(
        silent=True,
        console="off",
        symlink=False,
        disable_git=True,
        x_disable_meta=True,
        x_disable_stats=True,
        x_save_requirements=False,
    )
    root = board.root.absolute()  # W&B's service outlives a change of working folder
    with _kept_under(root / "wandb"):
        return wandb.init(
            mode="online" if settings.name == "online" else "offline",
            dir=root,
            project=settings.project,
            entity=settings.entity,
            name=name,
            group=(settings.group or group)[-128:],
            job_type=kind,
            tags=settings.tags,
            config={**config, "sweep": board.name, "sweep_id": board.id},
            reinit="create_new",
            settings=quiet,
        )


@contextlib.contextmanager
def _kept_under(folder: Path) -> Iterator[None]:
    """W&B's service writes its log and its staging area in the home folder, unless it starts with these."""
    names = [name for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR") if name not in os.environ]
    os.environ.update(dict.fromkeys(names, str(folder / "service")))
    try:
        yield
    finally:
        for name in names:
            del os.environ[name]


def _warn(what: str, error: Exception, settings: TrackingSettings) -> None:
    way_out = "After `wandb login`, the" if settings.name == "online" else "The"
    log.warning("W&B could not log %s (%s). %s same command logs it without training again.", what, error, way_out)
