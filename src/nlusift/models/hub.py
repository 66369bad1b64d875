"""Where an encoder's files are, and which ones they are. Free of torch."""

from pathlib import Path

import xxhash

from nlusift.errors import UserError

_FILES = ["*.json", "*.txt", "*.model", "*.codes", "model*.safetensors", "[0-9]_*/*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def locate(name: str) -> Path:
    """The folder of a model, downloaded only if neither the path nor the Hub's cache has it."""
    import huggingface_hub

    try:
        return _on_disk(name) or Path(
            huggingface_hub.snapshot_download(name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES)
        )
    except Exception as error:  # the Hub's client raises its own errors, httpx's, OSError and ValueError
        raise UserError(
            f"The encoder {name} is not a folder and could not be downloaded ({type(error).__name__}). "
            "Check its name and the network, or give its folder as model.encoder=."
        ) from None


def revision(name: str, *, download: bool = True) -> str | None:
    """The Hub's commit of a model, or a hash of a folder's files. None if it is unknown without a download."""
    if (path := Path(name).expanduser()).is_dir():
        digest = xxhash.xxh3_128()
        for file in sorted(filter(Path.is_file, [*path.glob("*"), *path.glob("[0-9]_*/*")])):
            digest.update(file.relative_to(path).as_posix().encode() + xxhash.xxh3_128_digest(file.read_bytes()))
        return digest.hexdigest()
    snapshot = locate(name) if download else _on_disk(name)
    return snapshot.name if snapshot else None


def _on_disk(name: str) -> Path | None:
    import huggingface_hub

    if (path := Path(name).expanduser()).is_dir():
        return path
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
    except ValueError:  # not a name that the Hub could have
        return None
    return Path(cached).parent if isinstance(cached, str) and _is_whole(Path(cached).parent) else None


def _is_whole(snapshot: Path) -> bool:
    """The Hub's cache holds only the files that some program asked for, which may be the weights alone."""
    tokenizers = ("tokenizer.json", "vocab.*", "*.model")
    has_pooling = not (snapshot / "modules.json").exists() or any(snapshot.glob("[0-9]_*/config.json"))
    return (snapshot / "config.json").exists() and any(any(snapshot.glob(name)) for name in tokenizers) and has_pooling
