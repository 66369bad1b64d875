"""Hugging Face weights and tokenizers, loaded whole or not at all, and never unpickled."""

from pathlib import Path
from typing import Any

import transformers

from nlusift.errors import UserError

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_weights(auto_class: Any, folder: Path, **config: Any) -> tuple[Any, set[str]]:
    """A model in fp32, and the names of its head's weights that the files lacked. The encoder's must all be there."""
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
    missing = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
    encoder = set(model.base_model.parameters())
    needed = {name for name, weight in model.named_parameters() if weight in encoder and "pooler." not in name}
    if lost := missing & needed:
        raise UserError(
            f"{folder} lacks {len(lost)} of its encoder's {len(needed)} weights, such as {min(lost)}, or has them in "
            "another shape than config.json says. Save the model again with save_pretrained()."
        )
    return model, missing


def load_encoder(folder: Path) -> Any:
    """A model's encoder, without any head or decoder."""
    try:
        whole = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type in ("t5", "mt5")
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} cannot be loaded: {str(error).splitlines()[0]}") from None
    return load_weights(transformers.AutoModelForTextEncoding if whole else transformers.AutoModel, folder)[0]


def load_tokenizer(folder: Path) -> Any:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except ImportError as error:
        raise UserError(f"The tokenizer in {folder} needs another package. {' '.join(str(error).split())}") from None
    except (OSError, ValueError, TypeError):
        tokenizer = None
    if tokenizer is None or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"{folder} holds no tokenizer. Save it there with tokenizer.save_pretrained().")
    return tokenizer


def longest_input(tokenizer: Any, config: Any, max_length: int) -> int:
    # RoBERTa's kind spends two of its positions on nothing, and XLNet gives -1 for no limit.
    positions = getattr(config, "max_position_embeddings", 0)
    return int(min(max_length, tokenizer.model_max_length, positions - 2 if positions > 0 else 512))
