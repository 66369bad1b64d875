"""`nlusift compare`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from nlusift.atomic import atomic
from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.metrics.predictions import prediction_files
from nlusift.models.protocol import Model
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import guard
from nlusift.report.compare.comparison import Comparison, compare_answers, compare_counts, compare_sides
from nlusift.report.compare.sides import Side, Source, shared_gold
from nlusift.runs.packed import find_result
from nlusift.settings import checked


@checked
def compare(
    a: Path,
    b: Path,
    *,
    gold: Files | None = None,
    max_drop: Annotated[float, Field(ge=0, lt=1)] | None = None,
    must_pass: Files | None = None,
    out: Path | None = None,
    test_set: str = "test",
    samples: NonNegativeInt = 3,
    columns: Columns | None = None,
    prediction_columns: Columns | None = None,
    runtime: RuntimeSettings | None = None,
) -> Comparison:
    """Compare an old model with a new one: each intent and slot type, and the rows fixed and broken.

    a b              the old and the new: each a run's or a model's folder, a file of predictions
                     (as for evaluate), or a published job
    gold=FILES       the labelled rows to compare on (default: the runs' test rows)
    max_drop=SHARE   gate: exit with 1 if the whole or an intent is worse by more than this (0.02 is two
                     points) beyond chance, or if an intent has vanished or lost all its rows
    must_pass=FILES  gate: exit with 1 unless the new model gets all these labelled rows right
    test_set=        which of the runs' test sets (default: test)
    samples=         for recurrent models, how many utterances to show with pruned words marked (default: 3)
    out=FILE.md      the summary, fit for a pull request (default: outputs/compare/A-vs-B-TEST_SET.md)
    columns.intent=  for gold columns without usual names; prediction_columns.intent= for predictions

    Example: nlusift compare production.jsonl outputs/new gold=test.csv max_drop=0.02 out=summary.md
    """
    out = out or Path("outputs", "compare", f"{a.resolve().name}-vs-{b.resolve().name}-{test_set}.md")
    if out.suffix.lower() != ".md":
        raise UserError(f"out={out}: the comparison is written as Markdown, so name a .md file. Nothing was written.")
    guard(out, inputs=[a, b, *(path for files in (gold, must_pass) if files for path in expand(files))])
    columns = columns or Columns()
    results = [None if path.is_file() else find_result(path) for path in (a, b)]
    if results[0] and results[1] and not (gold or must_pass) and not (prediction_files(a) and prediction_files(b)):
        result = compare_counts(results[0], results[1], test_set, max_drop)
    else:
        old, new = (Source.read(path, test_set, prediction_columns or Columns(), columns) for path in (a, b))
        rows, notes = (read_utterances(gold, columns), []) if gold else shared_gold(old, new)
        predict = _predictor(runtime)

        def side(name: str, source: Source, rows: list[Utterance]) -> Side:
            return Side(name, source, rows, source.answers(rows, predict))

        required = read_utterances(must_pass, columns) if must_pass else []
        if rows := rows or required:
            result = compare_sides(
                side("A", old, rows),
                side("B", new, rows),
                max_drop=max_drop,
                must_pass=side("B", new, required) if required else None,
                samples=samples,
                notes=notes,
            )
        elif max_drop is None:
            result = compare_answers(old, new)
        else:
            raise UserError(f"max_drop= needs gold labels, which {a} and {b} lack. Give gold=FILE.")
    with atomic(out) as draft:
        draft.write_text(result.markdown(titled=True), encoding="utf-8")
    return replace(result, out=out)


def _predictor(runtime: RuntimeSettings | None) -> Callable[[Path, Sequence[str]], list[Utterance]]:
    @functools.cache
    def model(folder: Path) -> Model:
        from nlusift.models.checkpoint import load

        return load(folder, runtime)

    return lambda folder, texts: model(folder).predict(texts)
