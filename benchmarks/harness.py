"""Timing each side in a process of its own, and setting the two side by side."""

import importlib
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from unittest import mock

from nlusift.models.settings import RuntimeSettings
from nlusift.report.document import Line, Table
from nlusift.runs.provenance import hardware, versions

T = TypeVar("T")

ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
"""What nlusift tells glibc when it loads a network. Peers that use one get the same."""
QUICK = "BENCHMARK_QUICK"
ACCURACY_SLACK = 0.005
"""How far our mean accuracy may lie below a peer's before the two count as doing different work."""


def sized(rows: int) -> int:
    """A fiftieth under `--quick`."""
    return max(rows // 50, 1) if os.environ.get(QUICK) else rows


def same_allocator() -> AbstractContextManager[object]:
    """For the processes started within."""
    return mock.patch.dict(os.environ, ALLOCATOR)


@dataclass(frozen=True)
class Result:
    table: Table
    disagreements: list[str] = field(default_factory=list)


class Race(NamedTuple):
    work: str
    peer: str
    our_seconds: float
    peer_seconds: float
    answers: str
    agree: bool


def races(title: str, rows: Sequence[Race]) -> Result:
    lines = [
        Line(
            [
                row.work,
                row.peer,
                row.answers,
                f"{row.our_seconds:.1f}",
                f"{row.peer_seconds:.1f}",
                f"{row.peer_seconds / row.our_seconds:.1f}×",
            ]
        )
        for row in rows
    ]
    header = ["work", "peer", "answers", "ours, s", "peer, s", "speed-up"]
    return Result(
        Table(title, header, lines, text_columns=3),
        [f"The answers differ: {row.work}, {row.peer}." for row in rows if not row.agree],
    )


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Call a function in a new process, so that neither side inherits the other's caches or allocator settings."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measure_alone(name: str, scratch: Path) -> Result:
    """A child's peak memory starts at its parent's, so no benchmark may leave its own to the next."""
    return isolated(_measure, name, scratch)


def _measure(name: str, scratch: Path) -> Result:
    result: Result = importlib.import_module(f"benchmarks.{name}").measure(scratch)
    return result


def machine() -> str:
    """The hardware and code that are timed. It loads torch, so call it in a process of its own."""
    import torch

    if torch.cuda.is_available():
        torch.cuda.init()
    found, made = hardware(RuntimeSettings()), versions()
    cpu = f"{found['cores']} cores of {found['cpu']} with {found['instructions']}"
    return ", ".join(
        filter(None, [found.get("gpu"), cpu, f"torch {made['torch']}", f"commit {made.get('commit', '')[:8]}"])
    )


class Usage(NamedTuple):
    seconds: float
    gigabytes: float


def python(*words: object, executable: str = sys.executable) -> Usage:
    """The wall time and peak memory of a whole Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([executable, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr is not None
    complaints = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(complaints)
    return Usage(time.perf_counter() - start, usage.ru_maxrss / 1e6)  # Linux counts in kB


def nlusift(*words: object) -> Usage:
    return python("-m", "nlusift", *words)
