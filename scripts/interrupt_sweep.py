"""Interrupt a small sweep at random moments, let the same command finish it, and compare with an undisturbed run.

    .venv/bin/python scripts/interrupt_sweep.py [overrides]

Each signal is sent at a random time after a job has begun. When the sweep gets to its end between two signals, it is
compared, and the remaining signals go to a fresh one.
"""

import hashlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

INTERRUPTIONS = 20
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
SWEEP = ("run", "-m", "dataset=demo", "model=slot_gated", "selection=none,diversity", "seed=0", "runtime.threads=1")
RESULTS = ("summary.csv", "*/model/*.safetensors", "*/counts.parquet", "*/predictions/*.jsonl", "*/picks.jsonl")


def start(folder: Path) -> subprocess.Popen[bytes]:
    """Return once the sweep has announced its first job."""
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "nlusift", *SWEEP, *sys.argv[1:], "out=out", "store=store"]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdout=log,
            stderr=log,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
        )
    while process.poll() is None and b"[1/" not in (folder / "log").read_bytes():
        time.sleep(0.05)
    return process


def results(folder: Path) -> dict[str, str]:
    files = [path for pattern in RESULTS for path in (folder / "out").glob(pattern)]
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def check(process: subprocess.Popen[bytes], folder: Path, expected: dict[str, str]) -> None:
    if process.wait() != 0:
        sys.exit(f"The sweep failed; see {folder / 'log'}.")
    if differing := sorted({name for name, _ in results(folder).items() ^ expected.items()}):
        sys.exit(f"In {folder}, these differ from the undisturbed run's: {', '.join(differing)}")
    print(f"{folder.name}: all {len(expected)} files equal the undisturbed run's", flush=True)


def main() -> None:
    work = Path(tempfile.mkdtemp(prefix="nlusift-interrupt-"))
    process, began = start(work / "undisturbed"), time.monotonic()
    if process.wait() != 0:
        sys.exit(f"The sweep failed; see {work / 'undisturbed' / 'log'}.")
    duration, expected = time.monotonic() - began, results(work / "undisturbed")

    moments, sent, finished = random.Random(0), 0, 0
    while sent < INTERRUPTIONS:
        folder = work / f"sweep-{finished}"
        process, moment = start(folder), moments.uniform(0, 0.8 * duration)
        try:
            process.wait(moment)
        except subprocess.TimeoutExpired:
            chosen = SIGNALS[sent % len(SIGNALS)]
            os.killpg(process.pid, chosen)
            sent += 1
            code, left = process.wait(), ", in the middle of a fit" * any(folder.glob("store/*/scratch/*.ckpt"))
            print(f"{folder.name}: {chosen.name} after {moment:.1f} s{left}; exit code {code}", flush=True)
        else:
            check(process, folder, expected)
            finished += 1
    check(start(folder), folder, expected)


if __name__ == "__main__":
    main()
