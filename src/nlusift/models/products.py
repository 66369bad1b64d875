"""Linear layers through oneDNN, on the processors whose AVX-512 torch's default library, MKL, leaves unused."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

_LEAST_ROWS = 128
"""With fewer, laying the weights out for oneDNN costs more than it saves."""
_LEAST_TEXTS = 8


def quick_products(texts: int) -> AbstractContextManager[Any]:
    """A context for answering so many texts, without gradients."""
    return _OneDnn() if texts >= _LEAST_TEXTS and mkl_is_slow() else nullcontext()


@functools.cache
def mkl_is_slow() -> bool:
    cpu = torch.cpu.get_capabilities()
    return bool(cpu.get("avx512_f")) and "Intel" not in cpu["cpu_name"] and torch.backends.mkldnn.is_available()


class _OneDnn(TorchFunctionMode):
    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is linear and len(args) == 3 and _worth_it(args[0]):
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **kwargs or {})


def _worth_it(rows: torch.Tensor) -> bool:
    plain = rows.is_cpu and rows.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return plain and rows.shape[:-1].numel() >= _LEAST_ROWS
