"""A saved W&B view that sets a sweep's arms side by side."""

from typing import Any

from nlusift.runs.tracking.settings import TrackingSettings

METRICS = ("test/intent_acc", "test/slot_f1", "test/sentence_acc", "test/semer")


def comparison_view(settings: TrackingSettings, sweep: str) -> Any:
    """The workspace, not yet saved: the sweep's jobs grouped by arm, with their scores and training curves."""
    import wandb_workspaces.workspaces as ws
    from wandb_workspaces.reports.v2 import interface as panels

    assert settings.entity is not None
    scores: list[Any] = [
        panels.BarPlot(title=metric, metrics=[metric], groupby_rangefunc="stddev") for metric in METRICS
    ]
    curves: list[Any] = [panels.LinePlot(title="Training loss", metric_regex=".*/loss")]
    return ws.Workspace(
        name=sweep,
        entity=settings.entity,
        project=settings.project,
        sections=[ws.Section("Scores", scores, is_open=True), ws.Section("Curves", curves, is_open=True)],
        runset_settings=ws.RunsetSettings(
            filters=ws.And(ws.Config("sweep") == sweep, ws.Metric("JobType") == "job"),
            groupby=[ws.Config(key) for key in ("dataset", "model", "arm")],
        ),
    )
