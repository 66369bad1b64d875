"""A sentence encoder's way from its states to one vector, and its prompt, as sentence-transformers stores them."""

import json
import re
from pathlib import Path
from typing import Any, Literal, Self

import torch
from pydantic import BaseModel, ValidationError
from safetensors.torch import load_file
from torch import Tensor, nn

from nlusift.errors import UserError
from nlusift.models.batch import Batch, longs, to_device

Mode = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]

_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
}
_FLAGS |= {"weightedmean_tokens": "weightedmean", "lasttoken": "lasttoken"}
_PROMPT_NAMES = ("classification", "Classification", "sts", "STS")
_E5 = re.compile(r"(?i)\be5-(small|base|large)")
"""This family wants `query: ` before every text, and says so only in its model cards."""


class Dense(BaseModel):
    in_features: int
    out_features: int
    bias: bool = True
    activation_function: Literal["torch.nn.modules.activation.Tanh", "torch.nn.modules.linear.Identity"]


class PoolingConfig(BaseModel):
    modes: list[Mode] = ["mean"]
    dense: list[Dense] = []
    prompt: str = ""
    include_prompt: bool = True


class Pooling(nn.Module):
    def __init__(self, config: PoolingConfig) -> None:
        super().__init__()
        self.config = config
        self.dense = nn.ModuleList(nn.Linear(d.in_features, d.out_features, d.bias) for d in config.dense)

    @classmethod
    def of_encoder(cls, folder: Path, name: str, prompt: str | None) -> Self:
        """A model that is no sentence encoder gets mean pooling. `prompt` takes the place of the encoder's own."""
        values: dict[str, Any] = {"dense": [], "prompt": _prompt(folder, name) if prompt is None else prompt}
        weights = []
        for module in _read(folder / "modules.json") or ():
            kind, place = module["type"].rpartition(".")[2], folder / module["path"]
            if kind == "Pooling" and (own := _read(place / "config.json")):
                modes = own.get("pooling_mode") or [
                    to for flag, to in _FLAGS.items() if own.get(f"pooling_mode_{flag}")
                ]
                values |= {"modes": [modes] if isinstance(modes, str) else modes}
                values |= {"include_prompt": own.get("include_prompt", True)}
            elif kind == "Dense" and (place / "model.safetensors").is_file():
                values["dense"].append(_read(place / "config.json"))
                weights.append(load_file(place / "model.safetensors"))
            elif kind not in ("Transformer", "Normalize"):
                raise UserError(
                    f"The {kind} module of {name} cannot be read from {place}. nlusift takes a transformer with its "
                    "pooling and dense layers, as JSON and safetensors."
                )
        try:
            pooling = cls(PoolingConfig(**values))
        except ValidationError as error:
            raise UserError(f"{name} pools with {error.errors()[0]['input']}, which nlusift lacks.") from None
        for layer, stored in zip(pooling.dense, weights, strict=True):
            layer.load_state_dict({key.removeprefix("linear."): value for key, value in stored.items()})
        return pooling

    def size(self, states: int) -> int:
        return self.config.dense[-1].out_features if self.config.dense else states * len(self.config.modes)

    def forward(self, states: Tensor, batch: Batch, lead: int) -> Tensor:
        """[subwords, size] -> [windows, size]. `lead` tokens stand before each window's text."""
        widths = longs(batch.widths)
        skipped = lead if self.config.prompt and not self.config.include_prompt else 0
        # Each subword's place in each window, [windows, subwords]. A product with it is repeatable on a GPU.
        places = torch.arange(len(states)) - (widths.cumsum(0) - widths)[:, None]
        inside = (places >= skipped) & (places < widths[:, None])
        parts = []
        for mode in self.config.modes:
            if mode == "max":
                parts.append(torch.stack([window[skipped:].amax(dim=0) for window in states.split(batch.widths)]))
                continue
            if mode in ("cls", "lasttoken"):
                weights = places == (0 if mode == "cls" else widths[:, None] - 1)
            else:
                weights = inside * (places + 1) if mode == "weightedmean" else inside
            totals = weights.sum(dim=1, keepdim=True).clamp(min=1) ** (0.5 if mode == "mean_sqrt_len_tokens" else 1)
            parts.append(to_device(weights / totals, states.device) @ states)
        pooled = torch.cat(parts, dim=1)
        for layer, dense in zip(self.dense, self.config.dense, strict=True):
            pooled = layer(pooled).tanh() if dense.activation_function.endswith("Tanh") else layer(pooled)
        return pooled


def _prompt(folder: Path, name: str) -> str:
    own = _read(folder / "config_sentence_transformers.json") or {}
    prompts = own.get("prompts") or {}
    named = (prompts.get(key) for key in (own.get("default_prompt_name"), *_PROMPT_NAMES))
    return str(next(filter(None, named), "query: " if _E5.search(name) else ""))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else None
