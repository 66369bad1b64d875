"""Attributions and word scores as files."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nlusift.atomic import atomic
from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, Attributed, write_attributions
from nlusift.attribution.integrated_gradients import attribute
from nlusift.attribution.settings import AttributionSettings
from nlusift.attribution.word_scores import SCORES_FILE, WordScores, word_scores, write_word_scores
from nlusift.data.utterance import Utterance
from nlusift.models.protocol import Model


@dataclass(frozen=True)
class Explanation:
    attributed: list[Attributed]
    scores: WordScores

    @property
    def details(self) -> dict[str, float]:
        errors = [row.completeness_error for row in self.attributed] or [0.0]
        return {
            "rows": len(self.attributed),
            "completeness_error_mean": statistics.fmean(errors),
            "completeness_error_max": max(errors),
            "steps_max": max((row.steps for row in self.attributed), default=0),
        }


def explain(model: Model, rows: Sequence[Utterance], settings: AttributionSettings, out: Path) -> Explanation:
    attributed = attribute(model, rows, settings)
    scores = word_scores(attributed)
    with atomic(out / ATTRIBUTIONS_FILE) as draft:
        write_attributions(attributed, draft)
    write_word_scores(scores, out / SCORES_FILE)
    return Explanation(attributed, scores)
