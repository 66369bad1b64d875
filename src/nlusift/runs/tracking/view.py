"""A saved W&B view that sets a sweep's arms side by side."""

import logging
from typing import Any

from nlusift.runs.tracking.runs import Board
from nlusift.runs.tracking_settings import TrackingSettings

log = logging.getLogger(__name__)

METRICS = ("test/intent_acc", "test/slot_f1", "test/sentence_acc", "test/semer")


def save_view(settings: TrackingSettings, board: Board) -> None:
    try:
        log.info("The saved view: %s", comparison_view(settings, board).save().url)
    except Exception as error:  # The results stand without it.
        log.warning("W&B could not save the view (%s).", error)


def comparison_view(settings: TrackingSettings, board: Board) -> Any:
    """The workspace, not yet saved: the sweep's jobs grouped by cell, with their scores and training curves."""
    import wandb_workspaces.workspaces as ws
    from wandb_workspaces.reports.v2 import interface as panels

    assert settings.entity is not None
    scores: list[Any] = [
        panels.BarPlot(title=name, metrics=[name, f"paper/{name}"], groupby_rangefunc="stddev") for name in METRICS
    ]
    curves: list[Any] = [
        panels.LinePlot(title=name, x="final/step", y=[f"final/{name}"]) for name in ("loss", "step_loss", "lr")
    ]
    return ws.Workspace(
        name=board.name,
        entity=settings.entity,
        project=settings.project,
        sections=[ws.Section("Scores", scores, is_open=True), ws.Section("Curves", curves, is_open=True)],
        runset_settings=ws.RunsetSettings(
            # wandb-workspaces would take a config key `sweep` for W&B's own field of that name.
            filters=ws.And(ws.Config("sweep_id") == board.id, ws.Metric("JobType") == "job"),
            groupby=[ws.Config("cell")],
        ),
    )
