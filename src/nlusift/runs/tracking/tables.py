"""The tables of a W&B run. Each is a file of the run, and no artifact, so an offline run's folder holds all of it."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nlusift.attribution.word_scores import SCORES_FILE
from nlusift.runs.record import PICKS_FILE

if TYPE_CHECKING:
    from wandb import Run

MAX_TABLE_ROWS = 2_000

Rows = list[dict[str, Any]]


def job_tables(folder: Path) -> dict[str, Rows]:
    from nlusift.data.formats import read_csv
    from nlusift.metrics.predictions import prediction_files, read_beside_gold

    errors = (
        {"test_set": test_set, "text": gold.text, "intent": gold.intent, "predicted": guess.intent}
        for test_set, path in prediction_files(folder).items()
        for gold, guess in zip(*read_beside_gold(path), strict=True)
        if guess.intent != gold.intent
    )
    scores = read_csv(folder / SCORES_FILE).head(MAX_TABLE_ROWS).to_dicts() if (folder / SCORES_FILE).exists() else []
    return {
        "picks": list(itertools.islice(_rows(folder / PICKS_FILE), MAX_TABLE_ROWS)),
        "errors": list(itertools.islice(errors, MAX_TABLE_ROWS)),
        "word_scores": [{**row, "score": float(row["score"])} for row in scores],
    }


def log_tables(run: "Run", tables: Mapping[str, Rows]) -> None:
    """`wandb.Table` would also stage an artifact in the home folder, by a path that no other machine has."""
    logged = {}
    for name, rows in tables.items():
        if rows:
            columns = list(dict.fromkeys(column for row in rows for column in row))
            cells = [[_cell(row.get(column)) for column in columns] for row in rows]
            content = json.dumps({"columns": columns, "data": cells}).encode()
            sha256 = hashlib.sha256(content).hexdigest()
            path = f"media/table/{name}_0_{sha256[:20]}.table.json"
            (file := Path(run.dir, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            run.save(file, base_path=run.dir, policy="now", glob=False)
            shape = {"size": len(content), "ncols": len(columns), "nrows": len(rows)}
            logged[name] = {"_type": "table-file", "path": path, "sha256": sha256, **shape}
    if logged:
        run.log(logged)


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as lines:
        yield from map(json.loads, lines)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
