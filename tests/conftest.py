import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

if os.environ.get("PYTEST_XDIST_WORKER"):  # each worker has one core
    os.environ.setdefault("OMP_NUM_THREADS", "1")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with Ctrl-C ignored

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not os.environ.get("NLUSIFT_DATA"):
        pytest.skip("NLUSIFT_DATA is not set")


@pytest.fixture
def real_data():
    return Path(os.environ["NLUSIFT_DATA"])


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder, which also takes the store and what W&B would keep in the home folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NLUSIFT_STORE", raising=False)
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / ".wandb-home"))
    return tmp_path
