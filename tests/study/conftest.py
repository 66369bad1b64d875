import pytest
from stand_in_pipeline import StandIn


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder, which also takes the store and what W&B would keep in the home folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NLUSIFT_STORE", raising=False)
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / ".wandb-home"))
    return tmp_path


@pytest.fixture
def stand_in(workspace, monkeypatch):
    pipeline = StandIn()
    monkeypatch.setattr("nlusift.study.pipeline.execute", pipeline)
    for command in ("_run", "_reproduce"):
        monkeypatch.setattr(f"nlusift.api.{command}.write_job_page", lambda _, folder: (folder / "index.html").touch())
    return pipeline
