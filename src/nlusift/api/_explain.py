from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE
from nlusift.attribution.settings import AttributionSettings
from nlusift.attribution.word_scores import SCORES_FILE
from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.labels import LabelAligner
from nlusift.models.protocol import count_explainable
from nlusift.models.settings import RuntimeSettings
from nlusift.outputs import OutputFolder
from nlusift.settings import checked

if TYPE_CHECKING:
    from nlusift.attribution.explanation import Explanation

_PAGE = "index.html"


@dataclass(frozen=True)
class Explained:
    rows: int
    """Those of a class that the model knows."""
    explanation: "Explanation"
    page: Path

    def __str__(self) -> str:
        attributed, scores = self.explanation.attributed, self.explanation.scores
        lines = [f"The model errs on {sum(row.is_error for row in attributed):,} of {self.rows:,} rows of its classes."]
        if not attributed:
            lines.append("That leaves nothing to score; attribution.rows=all explains the right answers too.")
        else:
            worst = self.explanation.details["completeness_error_max"]
            lines.append(f"Worst completeness error: {worst:.1%}. Highest word scores:")
            top = sorted(scores.items(), key=lambda item: -item[1])[:10]
            lines += [f"  {score:7.2f}  {word}  ({label})" for (word, label), score in top]
        return "\n".join([*lines, f"Heat maps: {self.page}"])


@checked
def explain(
    *,
    checkpoint: Path,
    input: Files,
    out: Path,
    columns: Columns | None = None,
    attribution: AttributionSettings | None = None,
    runtime: RuntimeSettings | None = None,
) -> Explained:
    """Show which words led a model to its errors.

    checkpoint=DIR          a run's folder, or a Hugging Face sequence classifier's
    input=FILES             labelled utterances, usually the validation set
    out=DIR                 gets attributions.jsonl, word_scores.csv and the heat maps in index.html
    columns.text=NAME       where the columns have unusual names; also .intent, .domain and .slots
    attribution.rows=all    explain the right answers too; also .pieces, .steps, .max_steps and .tolerance
    runtime.device=cpu      also .threads

    Example: nlusift explain checkpoint=outputs/base input=valid.csv out=outputs/why
    """
    folder = OutputFolder(out, "explain", (ATTRIBUTIONS_FILE, SCORES_FILE, _PAGE), marker=ATTRIBUTIONS_FILE)
    folder.check([*expand(input), checkpoint])
    rows = read_utterances(input, columns or Columns())

    from nlusift.attribution import explanation
    from nlusift.models.checkpoint import load
    from nlusift.report.page import write_page

    model = load(checkpoint, runtime)
    align = LabelAligner(domains=model.classes) if model.target == "domain" else LabelAligner(intents=model.classes)
    rows = [align(row) for row in rows]
    known = count_explainable(model, rows)
    with folder.writing(unchecked=[_PAGE]) as draft:
        result = explanation.explain(model, rows, attribution or AttributionSettings(), draft)
    return Explained(known, result, write_page(out))
