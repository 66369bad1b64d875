"""The device, precision and threads that `RuntimeSettings` come to on this machine."""

import ctypes
import functools
import platform
from typing import TypeVar

import torch

from nlusift.errors import UserError
from nlusift.models.network import Network
from nlusift.models.runtime_settings import RuntimeSettings

N = TypeVar("N", bound=Network)

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def prepare(runtime: RuntimeSettings) -> torch.device:
    """Set the thread count, and return the device to work on."""
    _reuse_freed_memory()
    torch.cuda.empty_cache()  # for the other jobs on a GPU; without one it does nothing
    if runtime.threads:
        torch.set_num_threads(runtime.threads)
    if runtime.device == "cuda" and not torch.cuda.is_available():
        raise UserError("The device is set to cuda, but torch finds no GPU. Use cpu or auto.")
    return torch.device("cuda" if runtime.device != "cpu" and torch.cuda.is_available() else "cpu")


def place(network: N, runtime: RuntimeSettings) -> N:
    """The network on its device, ready to answer."""
    device = prepare(runtime)
    network.batch_subwords = runtime.batch_tokens or (2048 if device.type == "cpu" else 16384)
    network.progress = runtime.progress
    return network.to(device).eval()


@functools.cache
def _reuse_freed_memory() -> None:
    """glibc hands large blocks back at once, and faulting them in again costs a sixth of a training step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def uses_bf16(runtime: RuntimeSettings, device: torch.device, *, wide: bool) -> bool:
    """Only a `wide` network's products save more than the casts cost."""
    if runtime.precision != "auto":
        return runtime.precision == "bf16"
    if device.type == "cuda":
        return wide and bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return wide and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
