"""Where the public corpora come from: the folder that `NLUSIFT_DATA` names, or else a checksummed download."""

import gzip
import hashlib
import logging
import os
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path

from nlusift.errors import UserError

logger = logging.getLogger(__name__)

BASE_URL = "https://"
"""What precedes every address below."""
TIMEOUT_SECONDS = 5

_GITHUB = "raw.githubusercontent.com"
_SLOT_GATED = f"{_GITHUB}/MiuLab/SlotGated-SLU/61f0307c729b1fad479ef1de94aa5ac5dee601b0/data"
_SLURP = f"{_GITHUB}/pswietojanski/slurp/8eb16545762be97ace75334109d73824217311f1"
_FEW_SHOT = f"{_GITHUB}/jianguoz/Few-Shot-Intent-Detection/fa9553312b1dba54b1be0aae2d30b13171f898e5/Datasets"
_NOISY = "amazon-science/real-world-noisy-benchmarks-for-natural-language-understanding"

ADDRESSES = {
    "atis/": f"{_SLOT_GATED}/atis/",
    "snips/": f"{_SLOT_GATED}/snips/",
    "banking77/": f"{_FEW_SHOT}/BANKING77/",
    "clinc150/": f"{_FEW_SHOT}/CLINC150/",
    "hwu64/": f"{_FEW_SHOT}/HWU64/",
    "shifted/": f"{_GITHUB}/{_NOISY}/59e835ad491cb2e7951941137e3d37838e4ad7bc/data/",
    "slurp/test": f"{_SLURP}/dataset/slurp/test",
    "slurp/multi": f"{_SLURP}/experiments/predictions/multi",
    "massive/": "amazon-massive-nlu-dataset.s3.amazonaws.com/amazon-massive-dataset-1.0.tar.gz#1.0/data/",
}
"""How a file's name begins, and what stands there in its address. After `#` comes the member of an archive."""

CHECKSUMS = {
    name: checksum
    for checksum, name in map(str.split, Path(__file__).with_name("SHA256SUMS").read_text("ascii").splitlines())
}
"""Of every file's uncompressed content."""


def fetch(folder: str) -> dict[str, Path]:
    """The checked files of a corpus's folder, by their names within it. A local file may be gzipped."""
    names = [name for name in CHECKSUMS if name.startswith(f"{folder}/")]
    local = {name: path for name in names if (path := local_file(name))}
    if len(local) == len(names):
        paths = {name: _checked(path, CHECKSUMS[name]) for name, path in local.items()}
    else:
        missing = [name for name in names if name not in local]
        if any(_address(name) is None for name in names):
            raise unavailable(missing, "it has no public address")
        paths = {name: _download(name, missing) for name in names}
    return {name.removeprefix(f"{folder}/"): path for name, path in paths.items()}


def local_file(name: str) -> Path | None:
    """The file of this name under `NLUSIFT_DATA`, plain or gzipped, if it is there."""
    root = os.environ.get("NLUSIFT_DATA")
    paths = [Path(root, name + suffix).expanduser() for suffix in ("", ".gz")] if root else []
    return next(filter(Path.is_file, paths), None)


def download_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("nlusift"))


def unavailable(names: list[str], cause: str) -> UserError:
    """Say what to put where."""
    root = os.environ.get("NLUSIFT_DATA")
    place = f"{root} (NLUSIFT_DATA)" if root else "a folder, and set NLUSIFT_DATA to that folder"
    return UserError(
        f"{names[0]} is not on this machine, and {cause}.\n"
        f"Put {', '.join(names)} under {place}. dataset=demo needs no files."
    )


def _checked(path: Path, checksum: str) -> Path:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as content:
            if hashlib.sha256(content.read()).hexdigest() == checksum:
                return path
    except (gzip.BadGzipFile, EOFError, zlib.error):
        pass
    raise UserError(
        f"{path} is not the published file: its SHA-256 should be {checksum}. "
        "Replace or remove it, or read changed data with dataset=files."
    )


def _address(name: str) -> str | None:
    starts = (start for start in ADDRESSES if name.startswith(start))
    return next((BASE_URL + ADDRESSES[start] + name.removeprefix(start) for start in starts), None)


def _download(name: str, missing: list[str]) -> Path:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    url, path = _address(name), download_folder() / name
    try:
        return Path(pooch.retrieve(url, f"sha256:{CHECKSUMS[name]}", path.name, path.parent, downloader=_transfer))
    except ValueError:
        raise unavailable(missing, f"what {url} sent has the wrong checksum") from None
    except (OSError, EOFError, KeyError, tarfile.TarError) as error:
        raise unavailable(missing, f"{url} could not be downloaded ({type(error).__name__})") from None


def _transfer(url: str, target: str, _: object) -> None:
    import pooch

    logger.info("Downloading %s", url)
    url, _, member = url.partition("#")
    get = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    if not member:
        get(url, target, None)
        return
    with tempfile.TemporaryDirectory() as scratch:
        get(url, Path(scratch, "archive"), None)
        with tarfile.open(Path(scratch, "archive")) as archive:
            archive.extract(member, scratch, filter="data")
        shutil.copyfile(Path(scratch, member), target)
