"""What `select` goes by: word scores from a file, and a model that is loaded or trained."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nlusift.attribution.attributed import ATTRIBUTIONS_FILE, read_attributions
from nlusift.attribution.settings import AttributionSettings
from nlusift.attribution.word_scores import SCORES_FILE, read_word_scores, word_scores
from nlusift.config.presets import group_settings
from nlusift.data.utterance import Utterance
from nlusift.errors import UserError
from nlusift.models.card import Card
from nlusift.models.protocol import Model, count_explainable
from nlusift.models.settings import ModelSettings, RuntimeSettings
from nlusift.selection.evidence import Evidence


def attributions_beside(scores: Path) -> list[Path]:
    """A run and an `explain` leave the errors behind their word scores in the same folder."""
    beside = scores.with_name(ATTRIBUTIONS_FILE)
    return [beside] if scores.name == SCORES_FILE and beside.is_file() else []


def from_scores(scores: Path) -> Evidence:
    attributed = [row for path in attributions_beside(scores) for row in read_attributions(path)]
    return Evidence("intent", read_word_scores(scores), attributed)


def loaded(folder: Path, runtime: RuntimeSettings) -> tuple[Model, ModelSettings | None]:
    from nlusift.models import checkpoint

    is_ours = any((place / Card.FILE).is_file() for place in (folder, folder / "model"))
    return checkpoint.load(folder, runtime), checkpoint.saved_settings(folder) if is_ours else None


def trained(
    choice: Mapping[str, Any],
    rows: Sequence[Utterance],
    valid: Sequence[Utterance],
    seed: int,
    runtime: RuntimeSettings,
) -> tuple[Model, ModelSettings]:
    from nlusift.training.train import train_model

    if len({row.intent for row in rows}) < 2:
        raise UserError("train= needs rows of two or more intents that are not also in valid= or test=.")
    settings = group_settings("model", ModelSettings, choice).settled(rows)  # type: ignore[type-abstract]
    if getattr(settings, "needs_validation", False) and not valid:
        raise UserError(f"model={settings.name} needs valid=FILE to choose its weights. model=sentence needs none.")
    return train_model(settings, rows, valid, seed, runtime=runtime)[0], settings


def explained(evidence: Evidence, model: Model, rows: Sequence[Utterance], settings: AttributionSettings) -> Evidence:
    from nlusift.attribution.integrated_gradients import attribute

    count_explainable(model, rows := list(map(evidence.align, rows)))
    attributed = attribute(model, rows, settings)
    return replace(evidence, scores=word_scores(attributed), attributed=attributed)
