import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nlusift import api
from nlusift.data.splits import SplitSettings
from nlusift.errors import UserError
from nlusift.runs.store import Store

KEY = Store.key("fit", 1, {"seed": 0})


def write_weights(out, scratch):
    (out / "weights").write_bytes(b"0123456789")


def interrupted(out, scratch):
    (out / "half").write_text("half")
    (scratch / "epoch").write_text("3")
    raise KeyboardInterrupt


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def test_a_key_depends_on_version_and_values_but_not_on_their_order():
    inputs = {"seed": 0, "split": SplitSettings(name="base", size=5)}
    assert Store.key("fit", 1, inputs) == Store.key("fit", 1, dict(reversed(inputs.items())))
    assert Store.key("fit", 1, inputs) != Store.key("fit", 2, inputs)
    assert Store.key("fit", 1, inputs) != Store.key("fit", 1, {**inputs, "split": SplitSettings(name="base", size=6)})


def test_concurrent_jobs_compute_a_stage_once(store):
    start = threading.Barrier(4)

    def job(_):
        start.wait()
        return Store(store.root).stage(KEY, lambda out, _: (out / "weights").write_bytes(os.urandom(2_000_000)))

    with ThreadPoolExecutor(4) as pool:
        assert sorted(stage.cached for stage in pool.map(job, range(4))) == [False, True, True, True]


def test_an_interrupted_stage_keeps_its_scratch_and_nothing_else(store):
    with pytest.raises(KeyboardInterrupt):
        store.stage(KEY, interrupted)
    assert not store.has(KEY)
    stage = store.stage(KEY, lambda out, scratch: (out / "went-on").write_text((scratch / "epoch").read_text()))
    assert {path.name: path.read_text() for path in stage.path.iterdir()} == {"went-on": "3"}
    assert not list(store.root.rglob("epoch"))


def test_an_error_after_a_resume_keeps_the_checkpoint(store):
    def out_of_time(out, scratch):
        raise RuntimeError("the job's time is up")

    with pytest.raises(KeyboardInterrupt):
        store.stage(KEY, interrupted)
    with pytest.raises(RuntimeError):
        store.stage(KEY, out_of_time)
    assert [path.read_text() for path in store.root.rglob("epoch")] == ["3"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda out: (out / "weights").write_bytes(b"01234"),
        lambda out: (out / "weights").write_bytes(b"0123456780"),
        lambda out: (out / "weights").unlink(),
        lambda out: (out.parent / "manifest.json").write_text('{"seconds": 1, "fi'),
    ],
    ids=["truncated", "changed", "deleted", "truncated manifest"],
)
def test_a_damaged_stage_is_computed_again(store, damage):
    damage(store.stage(KEY, write_weights).path)
    assert not store.has(KEY)
    assert (store.stage(KEY, write_weights).path / "weights").read_bytes() == b"0123456789"


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)),
        RuntimeError("I/O error: No space left on device (os error 28)"),
    ],
)
def test_a_full_disk_is_named_and_leaves_no_stage(store, error):
    def compute(out, scratch):
        write_weights(out, scratch)
        raise error

    with pytest.raises(UserError, match="is full"):
        store.stage(KEY, compute)
    assert not store.has(KEY)


def test_freeing_spares_finished_recent_running_and_foreign_files(store):
    old, broken, running = (Store.key("fit", 1, {"seed": seed}) for seed in (1, 2, 3))
    (store.root / "thesis").mkdir()
    store.stage(KEY, write_weights)
    os.utime(store.stage(old, write_weights).path.parent, (0, 0))
    with pytest.raises(KeyboardInterrupt):
        store.stage(broken, interrupted)

    def freed(**settings):
        return [entry.key for entry in api.store(store=store.root, **settings).freed]

    assert freed() == []
    assert freed(free="unfinished") == [broken]
    assert freed(free="all", unused_days=30) == [old]
    store.stage(running, lambda out, _: (out / "freed").write_text(" ".join(freed(free="all"))))
    assert (store.find(running).path / "freed").read_text() == KEY
    assert (store.root / "thesis").is_dir()
