"""`nlusift export`."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, NonNegativeInt, PositiveInt
from rich.console import Group

from nlusift.data.corpora.files import FilesSettings, training_part
from nlusift.data.duplicates import drop_duplicates
from nlusift.data.formats import Columns, Files, one_role_each, read_utterances
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.export.settings import STEPS
from nlusift.metrics.predictions import prediction_files
from nlusift.models.card import Card
from nlusift.models.exported import GRAPH_FILE, LABELS_FILE, TOKENIZER_FILE
from nlusift.models.protocol import Model
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import OutputFolder
from nlusift.report.document import Document, Line, Table
from nlusift.runs.inputs import corpus_hash
from nlusift.runs.record import Record
from nlusift.settings import checked

if TYPE_CHECKING:
    from nlusift.export.search import Candidate, Search

_FILES = (GRAPH_FILE, TOKENIZER_FILE, LABELS_FILE, Card.FILE)
_TIMED, _TIMED_ALONE = 300, 30


@dataclass(frozen=True)
class Export:
    out: Path
    megabytes: float
    loss: float | None
    """Of intent accuracy or slot F1, whichever is greater, as a fraction. None if no row could judge it."""
    summary: Document

    def __rich__(self) -> Group:
        return self.summary.__rich__()


@checked
def export(
    *,
    checkpoint: Path,
    out: Path,
    train: Files | None = None,
    pool: Files | None = None,
    valid: Files | None = None,
    max_loss: Annotated[float, Field(ge=0, lt=1)] = 0.01,
    layers: PositiveInt | None = None,
    steps: PositiveInt = STEPS,
    seed: NonNegativeInt = 0,
    columns: Columns | None = None,
    runtime: RuntimeSettings | None = None,
) -> Export:
    """Make the smallest ONNX model within max_loss: trimmed, distilled and quantised. It runs without torch.

    checkpoint=DIR   a run's folder, or a Hugging Face sequence classifier's
    out=DIR          gets model.onnx, tokenizer.json and labels.json; `predict checkpoint=` takes it
    train=FILES      the model's training rows; with pool= and valid=, by default the files of its run
    pool=FILES       logged utterances to distil on, labelled or not; a few thousand are best
    valid=FILES      labelled rows that the model did not train on, to measure the loss;
                     without them it is estimated on pool rows that are set apart
    max_loss=SHARE   of intent accuracy and of slot F1 (default: 0.01, one point)
    layers=N         distil into so many layers, whatever that loses
    steps=N          of each distillation (default: 1000)
    runtime.threads= also .device

    Example: nlusift export checkpoint=outputs/base train=nlu.yml pool=logs.csv out=shipped
    """
    named = {"train": train, "pool": pool, "valid": valid}
    paths = one_role_each({role: files for role, files in named.items() if files is not None})
    folder = OutputFolder(out, "export", _FILES)
    folder.check([checkpoint, *(path for own in paths.values() for path in own)])
    rows: dict[str, Sequence[Utterance]] = dict.fromkeys(named, ())
    rows |= _rows_of_run(checkpoint) if len(paths) < len(named) else {}
    rows |= {role: read_utterances(own, columns or Columns(), labelled=role != "pool") for role, own in paths.items()}
    rows |= {role: training_part(list(rows[role])) for role in ("train", "pool")}
    tests = (read_utterances(path, labelled=False) for path in prediction_files(checkpoint).values())
    rows["pool"] = drop_duplicates(rows["pool"], tests)

    from nlusift.export.graphs import exportable
    from nlusift.export.material import material_of
    from nlusift.export.search import Search
    from nlusift.models.checkpoint import load

    runtime = runtime or RuntimeSettings()
    teacher = exportable(load(checkpoint, runtime))
    with tempfile.TemporaryDirectory() as scratch:
        search = Search(teacher, material_of(teacher.labels, **rows), steps, seed, runtime, Path(scratch))
        best = search.make(search.plan(layers)) if layers else search.smallest(max_loss)
        weights = checkpoint / "model" if (checkpoint / "model").is_dir() else checkpoint
        notes = [
            *_notes(search, best, max_loss, len(rows["valid"])),
            f"Use it with: nlusift predict checkpoint={out} text=hello",
        ]
        summary = Document(f"Wrote {out}: {best.plan}", list(_tables(search, best, weights)), notes=notes)
        with folder.writing() as draft:
            for name in _FILES:
                shutil.copy(best.model.folder / name, draft)
        return Export(out, best.megabytes, best.loss.worst if best.loss else None, summary)


def _rows_of_run(folder: Path) -> dict[str, Sequence[Utterance]]:
    """A run's own files, while they are as it found them."""
    try:
        record = Record.read(folder)
        settings = FilesSettings.parse(record.config["dataset"])
        corpus = settings.load()
        pool = read_utterances(settings.pool, settings.columns, labelled=False) if settings.pool else []
    except (OSError, KeyError, UserError):
        return {}
    if corpus_hash(corpus) != record.data_hashes.get("corpus"):
        return {}
    test = corpus.tests["test"]
    train = [*corpus.train, *test] if corpus.test_held_out else corpus.train
    return {"train": train, "pool": pool, "valid": corpus.valid}


def _tables(search: "Search", best: "Candidate", weights: Path) -> Iterator[Table]:
    from nlusift.export.search import megabytes

    texts = list(search.judge.texts or search.material.texts or search.teacher.labels.intents)[:_TIMED]
    before, after = _speeds(search.teacher, texts), _speeds(best.model, texts)
    lines = [
        Line(["size, MB", f"{megabytes(weights):.1f}", f"{best.megabytes:.1f}"]),
        Line(["speed in batches, utterances/s", f"{before[0]:,.0f}", f"{after[0]:,.0f}"]),
        Line(["one at a time, ms", f"{before[1]:.1f}", f"{after[1]:.1f}"]),
    ]
    if (accuracy := search.judge.accuracy(search.judge.answers)) is not None and best.accuracy is not None:
        lines.append(Line(["intent accuracy", f"{accuracy:.1%}", f"{best.accuracy:.1%}"]))
    if best.loss:
        lines.append(Line(["the same intent as before", "", f"{best.loss.agreement:.1%}"]))
    yield Table("Before and after", ["", "before", "after"], lines)
    losses = [
        Line(
            [str(each.plan), f"{each.megabytes:.1f}", f"{100 * loss.intents:.1f} ± {100 * loss.margin:.1f}"]
            + ([] if loss.slots is None else [f"{100 * loss.slots:.1f}"]),
            heading=each is best,
        )
        for each in search.tried
        if (loss := each.loss)
    ]
    if losses:
        kind = "Loss" if search.judge.labelled else "Estimated loss"
        title = f"{kind} in points, on {len(search.judge.rows):,} {search.material.source} that were not distilled on"
        yield Table(title, ["model", "MB", "intent accuracy", "slot F1"][: len(losses[0].cells)], losses)


def _speeds(model: Model, texts: Sequence[str]) -> tuple[float, float]:
    start = time.perf_counter()
    model.predict(texts)
    middle = time.perf_counter()
    for text in texts[:_TIMED_ALONE]:
        model.predict([text])
    return len(texts) / (middle - start), 1000 * (time.perf_counter() - middle) / len(texts[:_TIMED_ALONE])


def _notes(search: "Search", best: "Candidate", max_loss: float, valid_rows: int) -> Iterator[str]:
    from nlusift.export.judging import LEAST_ROWS

    more = "Give valid=FILES with labelled rows, or pool=FILES with more logged utterances."
    if not search.can_judge:
        rows = f"{len(search.judge.texts)}, with {len(search.judge.rows)} in scope"
        done = "" if best.plan.layers else ", so the model was only quantised"
        yield f"Too few rows to judge the loss ({rows}; it takes {LEAST_ROWS}, half of them in scope){done}. {more}"
    elif best.loss and best.loss.worst > max_loss + 1e-9:
        yield f"The loss is more than max_loss={max_loss}."
    elif best.loss and best.loss.margin > max(2 * max_loss, 0.01):
        yield f"Too few rows to judge the loss to within max_loss={max_loss}; it may be off by the ± shown. {more}"
    if not search.material.train:
        yield "Give train=FILES too. A run's own files are used only if they are found from here, and unchanged."
    if valid_rows and search.material.source == "pool rows":
        yield f"The pool judged, since valid= has fewer than {LEAST_ROWS} rows that the model did not train on."
    if search.can_judge and search.tried[0].plan.layers and not best.plan.layers:
        yield "Fewer layers lost too much. More pool rows, or a greater max_loss=, would give a smaller model."
    if search.material.source == "training rows" and search.can_judge:
        yield f"The model has learnt the training rows, so they are a poor judge. {more}"
    if getattr(getattr(search.teacher, "embeddings", None), "lexicon", None):
        yield "The export reads an unknown word as unknown, where the model took it for a near one."
