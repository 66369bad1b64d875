"""The device, precision and threads that `RuntimeSettings` come to on this machine."""

import torch

from nlusift.errors import UserError
from nlusift.models.settings import RuntimeSettings


def prepare(runtime: RuntimeSettings) -> torch.device:
    """Set the thread count, and return the device to work on."""
    if runtime.threads:
        torch.set_num_threads(runtime.threads)
    if runtime.device == "cuda" and not torch.cuda.is_available():
        raise UserError("The device is set to cuda, but torch finds no GPU. Use cpu or auto.")
    return torch.device("cuda" if runtime.device != "cpu" and torch.cuda.is_available() else "cpu")


def uses_bf16(runtime: RuntimeSettings, device: torch.device) -> bool:
    if runtime.precision == "auto":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return runtime.precision == "bf16"
