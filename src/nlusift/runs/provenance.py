"""What made a record: code, libraries and hardware. Nothing here names a user, a host or a path."""

import functools
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nlusift.config.resources import CHECKOUT
from nlusift.models.settings import RuntimeSettings

_PACKAGES = ("nlusift", "torch", "pytorch-lightning", "transformers", "captum", "torchmetrics", "numpy")
_INSTRUCTIONS = ("amx_bf16", "avx512_bf16", "avx512_f", "avx2", "sve", "neon")


def made_by(runtime: RuntimeSettings) -> dict[str, Any]:
    """A record's `versions` and `hardware`, for work done by this process."""
    return {"versions": versions(), "hardware": hardware(runtime)}


@functools.cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}
    if CHECKOUT is not None and (CHECKOUT / ".git").exists() and (commit := _git("rev-parse", "HEAD")):
        changed = _git("status", "--porcelain", "--", "src", "conf", "pyproject.toml")
        found["commit"] = commit + ("-dirty" if changed else "")
    return found


def hardware(runtime: RuntimeSettings) -> dict[str, Any]:
    """Torch is asked only if the job has loaded it."""
    import joblib

    found = {"system": f"{platform.system()} {platform.machine()}", "cpu": _cpu(), "cores": joblib.cpu_count()}
    found["threads"] = runtime.threads
    if torch := sys.modules.get("torch"):
        found["threads"] = runtime.threads or torch.get_num_threads()
        # A virtual machine names every generation of a processor alike, and torch's kernels differ between them.
        found["instructions"] = next(filter(torch.cpu.get_capabilities().get, _INSTRUCTIONS), "")
        if torch.cuda.is_initialized():
            found["gpu"] = torch.cuda.get_device_name()
    return found


def _cpu() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*:\s*(.+)$", info.read_text(), re.MULTILINE) if info.exists() else None
    return named[1] if named else platform.processor()


def _git(*arguments: str) -> str:
    try:
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False).stdout.strip()
    except FileNotFoundError:
        return ""
