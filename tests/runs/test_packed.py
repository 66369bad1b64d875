from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from report.made_up_runs import first, write_run, write_sweep

from nlusift.config.resources import EXPERIMENTS
from nlusift.errors import UserError
from nlusift.papers.analysis import analyse
from nlusift.papers.published import Published
from nlusift.runs.packed import PACK_FILE, Result, read_pack, write_pack
from nlusift.runs.record import COUNTS_FILE, Sweep


@pytest.fixture
def results(tmp_path):
    """A sweep with test sets of two sizes, and one run that has no counts."""
    for seed in range(3):
        write_run(tmp_path / "loose", "none", seed, first(80 + seed, 100))
        write_run(tmp_path / "loose", "random", seed, first(90 - seed, 100))
        last = write_run(tmp_path / "loose", "none", seed, first(seed, 7), cell={"dataset": "other"})
    (last / COUNTS_FILE).unlink()
    write_sweep(tmp_path / "loose")
    return {job.folder: Result.read(tmp_path / "loose" / job.folder) for job in Sweep.read(tmp_path / "loose").jobs}


def test_a_pack_gives_the_report_of_its_folders(results, tmp_path):
    write_pack(results, tmp_path / "packed")
    Sweep.read(tmp_path / "loose").write(tmp_path / "packed")
    assert analyse(tmp_path / "packed").document() == analyse(tmp_path / "loose").document()
    for job, found in read_pack(tmp_path / "packed").items():
        assert found.record == results[job].record
        assert found.counts is results[job].counts is None or found.counts.equals(results[job].counts)
    assert analyse(tmp_path / "packed" / "none-0-0").summary["mean"][0] == 0.8


def test_the_same_results_in_any_order_give_the_same_bytes(results, tmp_path):
    write_pack(results, tmp_path / "a")
    write_pack(dict(reversed(read_pack(tmp_path / "a").items())), tmp_path / "b")
    assert (tmp_path / "a" / PACK_FILE).read_bytes() == (tmp_path / "b" / PACK_FILE).read_bytes()


def test_a_damaged_pack_is_named(results, tmp_path):
    write_pack(results, tmp_path / "a")
    (tmp_path / "a" / PACK_FILE).write_bytes((tmp_path / "a" / PACK_FILE).read_bytes()[:-40])
    with pytest.raises(UserError, match=r"runs\.zip is damaged"):
        analyse(tmp_path / "a")


def test_commands_that_publish_at_once_lose_no_job(results, tmp_path):
    published = Published(tmp_path / "results" / "cpu", Sweep(jobs=[]), [])

    def publish(job):
        published.add(SimpleNamespace(folder=job), tmp_path / "loose" / job)
        published.finish()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(publish, results))
    assert read_pack(published.root).keys() == results.keys()
    assert {path.name for path in published.root.iterdir()} == {PACK_FILE, "sweep.json", "summary.csv"}


def test_the_published_tables_stay_small_enough_to_ship():
    files = [path for path in EXPERIMENTS.rglob("*") if path.is_file()]
    assert len(files) <= 200 and sum(path.stat().st_size for path in files) <= 8_000_000
