"""A job's W&B run, and the run that holds a sweep's table."""

import contextlib
import itertools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nlusift.attribution.word_scores import SCORES_FILE
from nlusift.errors import UserError
from nlusift.runs.jobs import Job, digest
from nlusift.runs.record import PICKS_FILE, Record
from nlusift.runs.tracking.settings import TrackingSettings
from nlusift.settings import flatten

if TYPE_CHECKING:
    import polars as pl
    from wandb import Run

MAX_TABLE_ROWS = 2_000


class Tracker:
    """The run starts when it is first needed, so a job that has nothing new to say starts none."""

    def __init__(self, job: Job, root: Path) -> None:
        self._job, self._root = job, root
        self._run: Run | None = None
        self._stages: set[str] = set()

    def log_epoch(self, stage: str, values: Mapping[str, float]) -> None:
        if run := self._started():
            if stage not in self._stages and "epoch" in values:
                self._stages.add(stage)
                run.define_metric(f"{stage}/*", step_metric=f"{stage}/epoch")
            run.log({f"{stage}/{name}": value for name, value in values.items()})

    def log_result(self, record: Record, folder: Path) -> None:
        if run := self._started():
            scores = {**record.metrics, "valid": record.valid_metrics, "seconds": record.timings}
            summary = {f"{part}/{name}": value for part, values in scores.items() for name, value in values.items()}
            summary |= record.model_dump(include={"status", "error", "useful_vocab"}, exclude_none=True)
            run.summary.update(summary)
            run.notes = " ".join(record.notes)
            if record.status == "finished":
                run.log({name: _table(rows) for name, rows in _tables(folder).items() if rows})

    def close(self, *, failed: bool) -> None:
        if self._run is not None:
            run, self._run = self._run, None
            run.finish(exit_code=int(failed))

    def _started(self) -> "Run | None":
        config, cell = self._job.config, self._job.cell
        if self._run is None and config.tracking.name != "none":
            values = flatten(config.model_dump(mode="json", exclude={"tracking"}))
            # W&B reads a dot as nesting, and cannot group by a nested key that is also a plain one.
            flat = {key.replace(".", "_"): value for key, value in values.items()} | cell.model_dump()
            flat["sweep"] = self._root.resolve().name
            self._run = _start(config.tracking, self._root, self._job.folder, cell.arm, "job", flat)
        return self._run


def log_summary(settings: TrackingSettings, root: Path, summary: "pl.DataFrame", *, failed: bool) -> None:
    """Log the table, unless it is the one last logged to that place."""
    name, rows, last = root.resolve().name, summary.to_dicts(), root / "wandb" / "last-summary"
    content = digest([settings.model_dump(), rows]).encode()
    if not (last.exists() and last.read_bytes() == content):
        run = _start(settings, root, f"{name}-summary", "summary", "summary", {"sweep": name})
        run.log({"table": _table(rows)})
        run.finish(exit_code=int(failed))
        last.parent.mkdir(exist_ok=True)
        last.write_bytes(content)


def _start(settings: TrackingSettings, root: Path, name: str, group: str, kind: str, config: dict[str, Any]) -> "Run":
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
    try:
        return wandb.init(
            mode="online" if settings.name == "online" else "offline",
            dir=root.absolute(),  # W&B's service outlives a change of working folder
            project=settings.project,
            entity=settings.entity,
            name=name,
            group=group[:128],
            job_type=kind,
            config=config,
            reinit="create_new",
            settings=quiet,
        )
    except wandb.Error as error:
        raise UserError(f"W&B could not start a run ({error}). Run `wandb login`, or use tracking=offline.") from None


def _tables(folder: Path) -> dict[str, list[dict[str, Any]]]:
    from nlusift.data.formats import read_csv
    from nlusift.metrics.predictions import prediction_files, read_beside_gold

    errors = (
        {"test_set": test_set, "text": gold.text, "intent": gold.intent, "predicted": guess.intent}
        for test_set, path in prediction_files(folder).items()
        for gold, guess in zip(*read_beside_gold(path), strict=True)
        if guess.intent != gold.intent
    )
    scores = folder / SCORES_FILE
    return {
        "picks": list(itertools.islice(_rows(folder / PICKS_FILE), MAX_TABLE_ROWS)),
        "errors": list(itertools.islice(errors, MAX_TABLE_ROWS)),
        "word_scores": [
            {**row, "score": float(row["score"])} for row in read_csv(scores).head(MAX_TABLE_ROWS).to_dicts()
        ]
        if scores.exists()
        else [],
    }


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as lines:
        yield from map(json.loads, lines)


def _table(rows: list[dict[str, Any]]) -> Any:
    import wandb

    columns: list[Any] = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[_cell(row.get(column)) for column in columns] for row in rows]
    return wandb.Table(columns=columns, data=cells, allow_mixed_types=True)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
