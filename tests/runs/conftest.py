import pytest
from stand_in_pipeline import StandIn


@pytest.fixture
def stand_in(workspace, monkeypatch):
    pipeline = StandIn()
    monkeypatch.setattr("nlusift.runs.pipeline.execute", pipeline)
    for command in ("_sweep", "_reproduce"):
        monkeypatch.setattr(f"nlusift.api.{command}.write_job_page", lambda _, folder: (folder / "index.html").touch())
    return pipeline
