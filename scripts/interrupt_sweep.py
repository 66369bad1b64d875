"""Interrupt a small sweep at random moments, let the same command finish it, and compare with an undisturbed run.

    .venv/bin/python scripts/interrupt_sweep.py [overrides]

Each try is a process forked from one that has the libraries loaded, so that the signals land in the work and not in
the imports. A sweep that gets to its end between two signals is compared, and the remaining signals go to a fresh one.
"""

import hashlib
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from multiprocessing.process import BaseProcess
from pathlib import Path

from nlusift.cli.main import main as nlusift

INTERRUPTIONS = 20
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
SWEEP = ("run", "-m", "dataset=demo", "model=slot_gated", "selection=none,diversity", "seed=0", "runtime.threads=1")
RESULTS = ("summary.csv", "*/model/*.safetensors", "*/counts.parquet", "*/predictions/*.jsonl", "*/picks.jsonl")
LIBRARIES = ["nlusift.training.fit", "nlusift.api._run", "nlusift.report.sweep", "torch._dynamo", "wandb"]


def sweep(folder: Path, overrides: list[str]) -> None:
    os.chdir(folder)
    log = os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    sys.exit(nlusift([*SWEEP, *overrides, "out=out", "store=store"]))


def start(folder: Path) -> BaseProcess:
    folder.mkdir(exist_ok=True)
    process = multiprocessing.get_context("forkserver").Process(target=sweep, args=(folder, sys.argv[1:]))
    process.start()
    return process


def results(process: BaseProcess, folder: Path) -> dict[str, str]:
    process.join()
    if process.exitcode != 0:
        sys.exit(f"The sweep failed; see {folder / 'log'}.")
    files = [path for pattern in RESULTS for path in (folder / "out").glob(pattern)]
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def check(process: BaseProcess, folder: Path, expected: dict[str, str]) -> None:
    if differing := sorted({name for name, _ in results(process, folder).items() ^ expected.items()}):
        sys.exit(f"In {folder}, these differ from the undisturbed run's: {', '.join(differing)}")
    print(f"{folder.name}: all {len(expected)} files equal the undisturbed run's", flush=True)


def main() -> None:
    multiprocessing.set_forkserver_preload(LIBRARIES)
    work = Path(tempfile.mkdtemp(prefix="nlusift-interrupt-"))
    process, began = start(work / "undisturbed"), time.monotonic()
    expected = results(process, work / "undisturbed")
    duration = time.monotonic() - began

    moments, sent, finished = random.Random(0), 0, 0
    while sent < INTERRUPTIONS:
        folder = work / f"sweep-{finished}"
        process, moment = start(folder), moments.uniform(0, duration / 3)
        process.join(moment)
        if process.exitcode is not None:
            check(process, folder, expected)
            finished += 1
            continue
        chosen = SIGNALS[sent % len(SIGNALS)]
        os.kill(process.pid, chosen)
        process.join()
        sent += 1
        left = ", with a fit half done" * any(folder.glob("store/*/scratch/*.ckpt"))
        print(f"{folder.name}: {chosen.name} after {moment:.1f} s{left}; exit code {process.exitcode}", flush=True)
    check(start(folder), folder, expected)


if __name__ == "__main__":
    main()
