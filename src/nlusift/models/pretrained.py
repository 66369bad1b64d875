"""Hugging Face weights and tokenizers: found on disk first, and never unpickled."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers

from nlusift.errors import UserError
from nlusift.models.encoding import NOWHERE, Encoded

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


def locate(name: str) -> Path:
    """The folder of a model, downloaded only if neither the path nor the Hub's cache has it."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
        if isinstance(cached, str) and _is_whole(Path(cached).parent):
            return Path(cached).parent
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*"))
    except Exception as error:  # the Hub's client raises its own errors, httpx's, OSError and ValueError
        raise UserError(
            f"The encoder {name} is not a folder and could not be downloaded ({type(error).__name__}). "
            "Check its name and the network, or give its folder as model.encoder=."
        ) from None


def _is_whole(snapshot: Path) -> bool:
    """The Hub's cache holds only the files that some program asked for, which may be the weights alone."""
    tokenizers = ("tokenizer.json", "vocab.*", "*.model")
    return (snapshot / "config.json").exists() and any(any(snapshot.glob(name)) for name in tokenizers)


def load_weights(auto_class: Any, folder: Path, **config: Any) -> tuple[Any, set[str]]:
    """A model in fp32, and the names of the weights that its files lacked."""
    if not any(folder.glob("*.safetensors")):
        raise UserError(
            f"{folder} holds no .safetensors weights, and nlusift reads no pickles. "
            "Load the model with transformers and call save_pretrained()."
        )
    try:
        model, report = auto_class.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype="float32", output_loading_info=True, **config
        )
    except Exception as error:  # safetensors and transformers share no base class
        raise UserError(f"{folder} cannot be loaded: {str(error).splitlines()[0]}") from None
    return model, set(report["missing_keys"])


class SubwordTokenizer:
    """An encoder's own tokenizer, keeping each subword's place in the text."""

    def __init__(self, folder: Path, config: Any, max_length: int) -> None:
        try:
            self.hf_tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            usable = len(self.hf_tokenizer) > len(self.hf_tokenizer.all_special_ids)
        except (OSError, ValueError):
            usable = False
        if not usable:
            raise UserError(f"{folder} holds no tokenizer. Save it there with tokenizer.save_pretrained().")
        # RoBERTa's kind spends two of its positions on nothing.
        self.limit = min(
            max_length, self.hf_tokenizer.model_max_length, getattr(config, "max_position_embeddings", 514) - 2
        )
        special = self.hf_tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        self.frame = (special.index(0), special[::-1].index(0))

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        backend = self.hf_tokenizer.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        return [
            Encoded.windowed(
                text, row.ids or [self.hf_tokenizer.unk_token_id], row.offsets or [NOWHERE], self.limit, self.frame
            )
            for text, row in zip(texts, backend.encode_batch(list(texts)), strict=True)
        ]
