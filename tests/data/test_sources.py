import functools
import gzip
import hashlib
import http.server
import socket
import tarfile
import threading

import pytest

from nlusift.data.corpora import agnews, sources
from nlusift.data.formats import hub, read_utterances
from nlusift.errors import UserError

CONTENT = b"play jazz\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder served on the loopback interface in place of every host, and a machine with no data on it."""
    (folder := tmp_path / "site").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(sources, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(sources, "download_folder", lambda: tmp_path / "cache")
        names = ("snips/train/seq.in", "massive/en-US.jsonl", "agnews/train_subset.csv")
        monkeypatch.setattr(sources, "CHECKSUMS", dict.fromkeys(names, hashlib.sha256(CONTENT).hexdigest()))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("NLUSIFT_DATA", raising=False)
        yield folder
        server.shutdown()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


SNIPS = "raw.githubusercontent.com/MiuLab/SlotGated-SLU/61f0307c729b1fad479ef1de94aa5ac5dee601b0/data/snips"


def test_a_file_is_downloaded_once(site):
    served = put(site / SNIPS / "train/seq.in", CONTENT)
    assert sources.fetch("snips")["train/seq.in"].read_bytes() == CONTENT
    served.unlink()
    assert sources.fetch("snips")["train/seq.in"].read_bytes() == CONTENT


def test_one_member_is_taken_from_an_archive(site, tmp_path):
    path = put(site / "amazon-massive-nlu-dataset.s3.amazonaws.com/amazon-massive-dataset-1.0.tar.gz", b"")
    with tarfile.open(path, "w:gz") as archive:
        archive.add(put(tmp_path / "de", b"spiel Jazz\n"), "1.0/data/de-DE.jsonl")
        archive.add(put(tmp_path / "en", CONTENT), "1.0/data/en-US.jsonl")
    assert sources.fetch("massive")["en-US.jsonl"].read_bytes() == CONTENT


def test_a_download_with_the_wrong_checksum_is_not_kept(site, tmp_path):
    put(site / SNIPS / "train/seq.in", b"<html>Sign in to the guest network</html>")
    with pytest.raises(UserError, match="wrong checksum"):
        sources.fetch("snips")
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


@pytest.mark.parametrize(("folder", "name"), [("snips", "snips/train/seq.in"), ("agnews", "agnews/train_subset.csv")])
def test_with_no_source_the_message_says_what_to_put_where(site, folder, name):
    with pytest.raises(UserError, match=f"Put {name} under a folder, and set NLUSIFT_DATA"):
        sources.fetch(folder)


def test_a_local_copy_comes_first_and_is_checked_too(site, tmp_path, monkeypatch):
    monkeypatch.setenv("NLUSIFT_DATA", str(tmp_path / "data"))
    local = put(tmp_path / "data/massive/en-US.jsonl.gz", gzip.compress(CONTENT))
    assert sources.fetch("massive") == {"en-US.jsonl": local}
    for damaged in (gzip.compress(b"play rock\n"), gzip.compress(CONTENT)[:-9], CONTENT):
        put(local, damaged)
        with pytest.raises(UserError, match="is not the published file"):
            sources.fetch("massive")


@pytest.fixture
def small_agnews(site, monkeypatch):
    monkeypatch.setattr(agnews, "OFFICIAL_ROWS", {"train": 12, "test": 12})
    monkeypatch.setattr(agnews, "VALID_SIZE", 4)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", sources.BASE_URL.rstrip("/"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    return agnews.AgNewsSettings()


def test_agnews_is_the_same_from_the_hub_and_from_its_csv_files(small_agnews, tmp_path, monkeypatch):
    import datasets

    rows = {"text": [f"Title {n} Story {n}" for n in range(12)], "label": [n % 4 for n in range(12)]}
    monkeypatch.setattr("huggingface_hub.HfApi.dataset_info", lambda self, name, timeout: None)
    monkeypatch.setattr(datasets, "load_dataset", lambda name, config, split: datasets.Dataset.from_dict(rows))
    from_hub = small_agnews.load()
    assert sorted(row.intent for row in from_hub.valid) == ["Business", "Sci/Tech", "Sports", "World"]

    monkeypatch.setenv("NLUSIFT_DATA", str(tmp_path))
    lines = "".join(f'"{n % 4 + 1}","Title {n}","Story {n}"\n' for n in range(12)).encode()
    train, _ = (put(tmp_path / f"agnews/{part}.csv", lines) for part in ("train", "test"))
    assert small_agnews.load() == from_hub
    put(train, b"Class Index,Title,Description\n" + lines)
    with pytest.raises(UserError, match="is not the official AG News"):
        small_agnews.load()


@pytest.mark.parametrize("silent", [False, True], ids=["refused", "silent"])
def test_without_the_hub_its_datasets_fail_before_any_retry(small_agnews, monkeypatch, silent):
    monkeypatch.setattr(hub, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr("datasets.load_dataset", lambda *_, **__: pytest.fail("this retries for a minute"))
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", f"http://127.0.0.1:{port.getsockname()[1]}")
        cause = "Timeout" if silent else "Connect"
        with pytest.raises(UserError, match=rf"{cause}.*\nPut agnews/train\.csv under"):
            small_agnews.load()
        with pytest.raises(UserError, match=f"hf:team/bot could not be loaded.*{cause}.*network"):
            read_utterances("hf:team/bot")
